import { IconActivity, IconAlertTriangle, IconRobot } from "@tabler/icons-react";
import { feature, may } from "@/shell/feature";

const [section, views, operates] = ["processes", may("VIEW"), may("OPERATE")] as const;

export default feature({
  pages: [
    { path: "/instances", allowed: views, load: () => import("./InstancesPage") },
    { path: "/instances/:id", allowed: views, load: () => import("./InstancePage") },
    { path: "/incidents", allowed: operates, load: () => import("./IncidentsPage") },
    { path: "/jobs", allowed: operates, load: () => import("./JobsPage") },
  ],
  links: [
    { section, order: 30, to: "/instances", icon: IconActivity, label: ["Instances", "实例"], allowed: views },
    { section, order: 40, to: "/incidents", icon: IconAlertTriangle, label: ["Incidents", "故障"], allowed: operates },
    { section, order: 50, to: "/jobs", icon: IconRobot, label: ["Jobs", "作业"], allowed: operates },
  ],
});
