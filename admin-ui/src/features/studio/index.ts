import { IconPencilBolt } from "@tabler/icons-react";
import { feature, may } from "@/shell/feature";

const allowed = may("DESIGN");

export default feature({
  pages: [
    { path: "/studio", allowed, load: () => import("./HomePage") },
    { path: "/studio/:key", allowed, wide: true, load: () => import("./StudioPage") },
  ],
  links: [
    { section: "processes", order: 5, to: "/studio", icon: IconPencilBolt, label: ["Studio", "设计器"], allowed },
  ],
});
