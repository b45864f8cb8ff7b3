import { IconTableOptions } from "@tabler/icons-react";
import { feature, may } from "@/shell/feature";

const allowed = may("DESIGN");

export default feature({
  pages: [
    { path: "/decisions", allowed, load: () => import("./DecisionsPage") },
    { path: "/decisions/:key", allowed, load: () => import("./DecisionPage") },
  ],
  links: [
    {
      section: "processes",
      order: 25,
      to: "/decisions",
      icon: IconTableOptions,
      label: ["Decisions", "决策"],
      allowed,
    },
  ],
});
