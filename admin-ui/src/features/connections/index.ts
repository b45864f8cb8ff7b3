import { IconPlugConnected } from "@tabler/icons-react";
import { admin, feature } from "@/shell/feature";

export default feature({
  pages: [{ path: "/connections", allowed: admin, load: () => import("./ConnectionsPage") }],
  links: [
    {
      section: "integrations",
      order: 30,
      to: "/connections",
      icon: IconPlugConnected,
      label: ["Connections", "连接与机密"],
      allowed: admin,
    },
  ],
});
