import { IconWebhook } from "@tabler/icons-react";
import { admin, feature } from "@/shell/feature";

export default feature({
  pages: [
    { path: "/webhooks", allowed: admin, load: () => import("./WebhooksPage") },
    { path: "/webhooks/out/:id", allowed: admin, load: () => import("./OutboundPage") },
    { path: "/webhooks/in/:id", allowed: admin, load: () => import("./InboundPage") },
  ],
  links: [
    {
      section: "integrations",
      order: 20,
      to: "/webhooks",
      icon: IconWebhook,
      label: ["Webhooks", "Webhook"],
      allowed: admin,
    },
  ],
});
