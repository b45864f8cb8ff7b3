import { IconKey } from "@tabler/icons-react";
import { admin, feature } from "@/shell/feature";

export default feature({
  pages: [{ path: "/keys", allowed: admin, load: () => import("./KeysPage") }],
  links: [
    { section: "integrations", order: 10, to: "/keys", icon: IconKey, label: ["API keys", "API 密钥"], allowed: admin },
  ],
});
