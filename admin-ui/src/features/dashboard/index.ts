import { IconChartBar, IconStethoscope } from "@tabler/icons-react";
import { type Allowed, feature, may } from "@/shell/feature";

const operatesAll: Allowed = (viewer) => viewer.mayForAll("OPERATE");

export default feature({
  pages: [
    { path: "/dashboard", allowed: may("VIEW"), load: () => import("./DashboardPage") },
    { path: "/doctor", allowed: operatesAll, load: () => import("./DoctorPage") },
  ],
  links: [
    {
      section: "processes",
      order: 10,
      to: "/dashboard",
      icon: IconChartBar,
      label: ["Dashboard", "仪表盘"],
      allowed: may("VIEW"),
    },
    {
      section: "processes",
      order: 70,
      to: "/doctor",
      icon: IconStethoscope,
      label: ["Doctor", "诊断"],
      allowed: operatesAll,
    },
  ],
});
