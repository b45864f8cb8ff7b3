import { IconBuildings } from "@tabler/icons-react";
import { feature, operator } from "@/shell/feature";

export default feature({
  pages: [
    { path: "/tenants", allowed: operator, load: () => import("./TenantsPage") },
    { path: "/tenants/:slug", allowed: operator, load: () => import("./TenantPage") },
    { path: "/import-tenant", allowed: operator, load: () => import("./ImportPage") },
  ],
  links: [
    {
      section: "platform",
      order: 10,
      to: "/tenants",
      icon: IconBuildings,
      label: ["Tenants", "租户"],
      allowed: operator,
    },
  ],
});
