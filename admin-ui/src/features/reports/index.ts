import { IconReportAnalytics } from "@tabler/icons-react";
import { feature, member } from "@/shell/feature";

export default feature({
  pages: [{ path: "/reports", allowed: member, load: () => import("./ReportsPage") }],
  links: [
    {
      section: "work",
      order: 55,
      to: "/reports",
      icon: IconReportAnalytics,
      label: ["Reports", "报表"],
      allowed: member,
    },
  ],
});
