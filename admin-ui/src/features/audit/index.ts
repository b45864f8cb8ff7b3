import { IconListDetails } from "@tabler/icons-react";
import { admin, feature, operator } from "@/shell/feature";

const link = { order: 90, to: "/audit", icon: IconListDetails };

export default feature({
  pages: [
    { path: "/audit", allowed: (viewer) => admin(viewer) || operator(viewer), load: () => import("./AuditPage") },
  ],
  links: [
    { ...link, section: "organisation", label: ["Audit log", "审计日志"], allowed: admin },
    { ...link, section: "platform", label: ["Audit log", "审计日志"], allowed: operator },
  ],
});
