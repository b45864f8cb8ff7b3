import { IconFingerprint } from "@tabler/icons-react";
import { admin, feature } from "@/shell/feature";

export default feature({
  pages: [{ path: "/sign-on", allowed: admin, load: () => import("./SignOnPage") }],
  links: [
    {
      section: "integrations",
      order: 50,
      to: "/sign-on",
      icon: IconFingerprint,
      label: ["Single sign-on", "单点登录"],
      allowed: admin,
    },
  ],
});
