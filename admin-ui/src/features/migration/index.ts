import { IconStack2 } from "@tabler/icons-react";
import { feature, may } from "@/shell/feature";

const allowed = may("MIGRATE", "OPERATE");

export default feature({
  pages: [
    { path: "/processes/:key/migrate", allowed: may("MIGRATE"), load: () => import("./MigrationPage") },
    { path: "/repair", allowed: may("OPERATE"), load: () => import("./RepairPage") },
    { path: "/batches", allowed, load: () => import("./BatchesPage") },
    { path: "/batches/:id", allowed, load: () => import("./BatchPage") },
  ],
  links: [
    { section: "processes", order: 60, to: "/batches", icon: IconStack2, label: ["Batches", "批量操作"], allowed },
  ],
});
