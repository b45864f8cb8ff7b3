import { IconSquareRoundedPlus } from "@tabler/icons-react";
import { feature, member } from "@/shell/feature";

export default feature({
  pages: [
    { path: "/start", allowed: member, load: () => import("./CataloguePage") },
    { path: "/start/:key", allowed: member, load: () => import("./StartPage") },
  ],
  links: [
    {
      section: "work",
      order: 20,
      to: "/start",
      icon: IconSquareRoundedPlus,
      label: ["New request", "发起申请"],
      allowed: member,
    },
  ],
});
