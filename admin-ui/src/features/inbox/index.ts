import { IconChecks, IconInbox } from "@tabler/icons-react";
import { feature, member } from "@/shell/feature";
import { InboxCount } from "./InboxCount";

export default feature({
  pages: [
    { path: "/inbox", allowed: member, load: () => import("./InboxPage") },
    { path: "/done", allowed: member, load: () => import("./DonePage") },
  ],
  links: [
    {
      section: "work",
      order: 10,
      to: "/inbox",
      icon: IconInbox,
      label: ["Inbox", "待办"],
      allowed: member,
      badge: InboxCount,
    },
    { section: "work", order: 40, to: "/done", icon: IconChecks, label: ["Done", "已办"], allowed: member },
  ],
});
