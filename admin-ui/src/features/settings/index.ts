import { anyone, feature } from "@/shell/feature";

export default feature({ pages: [{ path: "/settings", allowed: anyone, load: () => import("./SettingsPage") }] });
