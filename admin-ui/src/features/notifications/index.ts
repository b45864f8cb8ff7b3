import { IconBell } from "@tabler/icons-react";
import { feature, member } from "@/shell/feature";
import { UnreadCount } from "./UnreadCount";

export default feature({
  pages: [{ path: "/notifications", allowed: member, load: () => import("./NotificationsPage") }],
  links: [
    {
      section: "work",
      order: 60,
      to: "/notifications",
      icon: IconBell,
      label: ["Notifications", "通知"],
      allowed: member,
      badge: UnreadCount,
    },
  ],
});
