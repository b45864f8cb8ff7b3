import { IconTerminal2 } from "@tabler/icons-react";
import { admin, feature, operator } from "@/shell/feature";

const link = { order: 90, to: "/console", icon: IconTerminal2 };

export default feature({
  pages: [
    { path: "/console", allowed: (viewer) => admin(viewer) || operator(viewer), load: () => import("./ConsolePage") },
  ],
  links: [
    { ...link, section: "integrations", label: ["GraphQL console", "GraphQL 控制台"], allowed: admin },
    { ...link, section: "platform", label: ["GraphQL console", "GraphQL 控制台"], allowed: operator },
  ],
});
