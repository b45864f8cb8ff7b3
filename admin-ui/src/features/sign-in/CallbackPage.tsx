// Where the browser comes back from the tenant's identity provider.

import { useEffect, useState } from "react";
import { Navigate } from "react-router";
import { graphql, mutate } from "@/api";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { Placeholder } from "@/ui/Loaded";
import { BackToSignIn } from "./BackToSignIn";
import { Doorway } from "./Doorway";
import { enter, PENDING_SIGN_IN_KEY, type PendingSignIn } from "./entering";
import { t } from "./messages";

const FinishOidc = graphql(`
  mutation FinishOidc($input: FinishOidcSignInInput!) {
    finishOidcSignIn(input: $input) {
      accessToken
      expiresAt
      refreshToken
    }
  }
`);

async function finish() {
  const answer = new URLSearchParams(location.hash.slice(1));
  const pending: PendingSignIn | null = JSON.parse(sessionStorage.getItem(PENDING_SIGN_IN_KEY) ?? "null");
  sessionStorage.removeItem(PENDING_SIGN_IN_KEY);
  // Anyone can write an error into a link, so one is shown only for a sign-in that began here.
  if (!pending) throw new Error(t.notBegunHere);
  const code = answer.get("code");
  if (!code) throw new Error(answer.get("error") ?? t.notBegunHere);
  const input = { code, binding: pending.binding };
  enter(pending.tenant, (await mutate(FinishOidc, { input }, { quiet: true })).finishOidcSignIn);
  return pending.returnTo;
}

export default function CallbackPage() {
  const [returnTo, setReturnTo] = useState<string>();
  const [error, setError] = useState<unknown>();
  useEffect(() => void finish().then(setReturnTo, setError), []);
  if (returnTo) return <Navigate replace to={returnTo} />;
  return (
    <Doorway title={t.signingIn}>
      {error ? <ErrorAlert error={error} /> : <Placeholder />}
      <BackToSignIn />
    </Doorway>
  );
}
