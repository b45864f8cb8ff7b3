import { feature, member } from "@/shell/feature";

export default feature({ pages: [{ path: "/tasks/:id", allowed: member, load: () => import("./TaskPage") }] });
