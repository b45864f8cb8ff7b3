import { IconMathFunction, IconTable } from "@tabler/icons-react";
import { type Allowed, feature, may } from "@/shell/feature";

const designs = may("DESIGN");
const allowed: Allowed = (viewer) => viewer.readsTables || viewer.mayForAll("DESIGN");

export default feature({
  pages: [
    { path: "/tables", allowed, load: () => import("./TablesPage") },
    { path: "/tables/:key", allowed, load: () => import("./TablePage") },
    { path: "/rules", allowed: designs, load: () => import("./RulesPage") },
  ],
  links: [
    { section: "processes", order: 24, to: "/tables", icon: IconTable, label: ["Tables", "数据表"], allowed },
    {
      section: "processes",
      order: 26,
      to: "/rules",
      icon: IconMathFunction,
      label: ["Shared rules", "共享规则"],
      allowed: designs,
    },
  ],
});
