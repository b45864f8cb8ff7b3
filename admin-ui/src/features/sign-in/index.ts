import { feature } from "@/shell/feature";

export default feature({
  publicPages: [
    { path: "/sign-in", load: () => import("./SignInAddress") },
    { path: "/sign-in/callback", load: () => import("./CallbackPage") },
    { path: "/invitation", load: () => import("./InvitationPage") },
    { path: "/forgot-password", load: () => import("./ForgottenPage") },
    { path: "/reset-password", load: () => import("./ResetPage") },
  ],
});
