import { IconPackage } from "@tabler/icons-react";
import { admin, feature } from "@/shell/feature";

export default feature({
  pages: [{ path: "/bundles", allowed: admin, load: () => import("./BundlesPage") }],
  links: [
    {
      section: "processes",
      order: 65,
      to: "/bundles",
      icon: IconPackage,
      label: ["Bundles", "部署包"],
      allowed: admin,
    },
  ],
});
