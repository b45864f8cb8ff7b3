import { useLocation } from "react-router";
import { graphql, mutate } from "@/api";
import { BackToSignIn } from "./BackToSignIn";
import { Doorway } from "./Doorway";
import { useLikelyTenant } from "./entering";
import { t } from "./messages";
import { NewPassword } from "./NewPassword";

const Reset = graphql(`
  mutation ResetPassword($input: ResetPasswordInput!) {
    resetPassword(input: $input) {
      accessToken
      expiresAt
      refreshToken
    }
  }
`);

export default function ResetPage() {
  const token = useLocation().hash.slice(1);
  const save = async (password: string) =>
    (await mutate(Reset, { input: { token, password } }, { quiet: true })).resetPassword;
  return (
    <Doorway title={t.choosePassword}>
      <NewPassword tenant={useLikelyTenant()} save={save} />
      <BackToSignIn />
    </Doorway>
  );
}
