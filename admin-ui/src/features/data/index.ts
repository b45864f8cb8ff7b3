import { IconDatabase } from "@tabler/icons-react";
import { admin, feature } from "@/shell/feature";

export default feature({
  pages: [{ path: "/data", allowed: admin, load: () => import("./DataPage") }],
  links: [
    {
      section: "organisation",
      order: 50,
      to: "/data",
      icon: IconDatabase,
      label: ["Usage and data", "用量与数据"],
      allowed: admin,
    },
  ],
});
