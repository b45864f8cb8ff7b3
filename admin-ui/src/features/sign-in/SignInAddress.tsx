import { Navigate, useLocation } from "react-router";

/** Every page shows the sign-in form to someone who has no session, so this address only leads home. */
export default function SignInAddress() {
  return <Navigate replace to={{ pathname: "/", search: useLocation().search }} />;
}
