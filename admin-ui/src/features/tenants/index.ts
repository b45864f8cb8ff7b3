import { IconBuildings } from "@tabler/icons-react";
import { feature, operator } from "@/shell/feature";

export default feature({
  pages: [{ path: "/tenants", allowed: operator, load: () => import("./TenantsPage") }],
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
