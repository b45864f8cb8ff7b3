import { IconEye, IconSend } from "@tabler/icons-react";
import { feature, member } from "@/shell/feature";

export default feature({
  pages: [
    { path: "/requests", allowed: member, load: () => import("./MyRequestsPage") },
    { path: "/copied", allowed: member, load: () => import("./CopiedPage") },
    { path: "/requests/:id", allowed: member, load: () => import("./RequestPage") },
  ],
  links: [
    {
      section: "work",
      order: 30,
      to: "/requests",
      icon: IconSend,
      label: ["My requests", "我的申请"],
      allowed: member,
    },
    { section: "work", order: 50, to: "/copied", icon: IconEye, label: ["Copied to me", "抄送我的"], allowed: member },
  ],
});
