import { IconSchema } from "@tabler/icons-react";
import { feature, may } from "@/shell/feature";

const allowed = may("VIEW", "DESIGN");

export default feature({
  pages: [
    { path: "/processes", allowed, load: () => import("./ProcessesPage") },
    { path: "/processes/:key", allowed, load: () => import("./ProcessPage") },
    { path: "/deploy", allowed: may("DESIGN"), load: () => import("./DeployPage") },
  ],
  links: [
    { section: "processes", order: 20, to: "/processes", icon: IconSchema, label: ["Processes", "流程"], allowed },
  ],
});
