import { IconMail } from "@tabler/icons-react";
import { admin, feature } from "@/shell/feature";

export default feature({
  pages: [{ path: "/mail", allowed: admin, load: () => import("./MailPage") }],
  links: [{ section: "integrations", order: 40, to: "/mail", icon: IconMail, label: ["Mail", "邮件"], allowed: admin }],
});
