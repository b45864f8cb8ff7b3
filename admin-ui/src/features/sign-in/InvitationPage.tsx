import { Text } from "@mantine/core";
import { useLocation } from "react-router";
import { graphql, mutate, useData } from "@/api";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { Loaded } from "@/ui/Loaded";
import { BackToSignIn } from "./BackToSignIn";
import { Doorway } from "./Doorway";
import { t } from "./messages";
import { NewPassword } from "./NewPassword";

const Invitation = graphql(`
  query Invitation($token: String!) {
    invitation(token: $token) {
      tenant
      tenantName
      username
    }
  }
`);
const Accept = graphql(`
  mutation AcceptInvitation($input: AcceptInvitationInput!) {
    acceptInvitation(input: $input) {
      accessToken
      expiresAt
      refreshToken
    }
  }
`);

export default function InvitationPage() {
  const token = useLocation().hash.slice(1);
  const result = useData(Invitation, { token });
  const save = async (password: string) =>
    (await mutate(Accept, { input: { token, password } }, { quiet: true })).acceptInvitation;
  return (
    <Doorway title={t.welcome}>
      <Loaded result={result}>
        {({ invitation }) =>
          invitation ? (
            <>
              <Text c="dimmed">{t.invited(invitation.tenantName)}</Text>
              <NewPassword tenant={invitation.tenant} username={invitation.username} save={save} />
            </>
          ) : (
            <ErrorAlert error={t.invitationGone} />
          )
        }
      </Loaded>
      <BackToSignIn />
    </Doorway>
  );
}
