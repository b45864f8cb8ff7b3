import { Anchor, Button, Divider, Stack, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useDebouncedValue } from "@mantine/hooks";
import { Link } from "react-router";
import { ApiError, graphql, mutate, useData } from "@/api";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { attempt } from "@/ui/notify";
import { useSubmit } from "@/ui/useSubmit";
import { Doorway } from "./Doorway";
import { enter, EXACT_INPUT, PENDING_SIGN_IN_KEY, useLikelyTenant, type PendingSignIn } from "./entering";
import { t } from "./messages";

const TYPING_PAUSE_MS = 400;

const SignIn = graphql(`
  mutation SignIn($input: SignInInput!) {
    signIn(input: $input) {
      accessToken
      expiresAt
      refreshToken
    }
  }
`);
const Options = graphql(`
  query SignInOptions($tenant: String!) {
    signInOptions(tenant: $tenant) {
      oidc
      oidcName
    }
  }
`);
const BeginOidc = graphql(`
  mutation BeginOidc($tenant: String!) {
    beginOidcSignIn(input: { tenant: $tenant }) {
      url
      binding
    }
  }
`);

export default function SignInPage() {
  const likely = useLikelyTenant();
  const form = useForm({ initialValues: { tenant: likely, username: "", password: "" } });
  const tenant = form.values.tenant.trim();
  const { onSubmit, isBusy, error } = useSubmit(form, async ({ username, password }) => {
    const input = { tenant: tenant || null, username: username.trim(), password };
    enter(tenant, (await mutate(SignIn, { input }, { quiet: true })).signIn);
  });

  return (
    <Doorway title={t.signIn}>
      <form onSubmit={onSubmit}>
        <Stack>
          <TextInput
            label={t.tenant}
            description={t.tenantHint}
            autoFocus={!likely}
            {...EXACT_INPUT}
            {...form.getInputProps("tenant")}
          />
          <TextInput
            label={t.username}
            required
            autoComplete="username"
            autoFocus={!!likely}
            {...EXACT_INPUT}
            {...form.getInputProps("username")}
          />
          <TextInput
            label={t.password}
            required
            type="password"
            autoComplete="current-password"
            {...EXACT_INPUT}
            {...form.getInputProps("password")}
          />
          <ErrorAlert error={error instanceof ApiError && error.code === "UNAUTHENTICATED" ? t.wrong : error} />
          <Button type="submit" size="md" mt={4} loading={isBusy}>
            {t.signIn}
          </Button>
        </Stack>
      </form>
      {tenant && <SingleSignOn tenant={tenant} />}
      <Anchor component={Link} to={`/forgot-password?${new URLSearchParams({ tenant })}`} size="sm" ta="center">
        {t.forgot}
      </Anchor>
    </Doorway>
  );
}

function SingleSignOn({ tenant }: { tenant: string }) {
  const [settled] = useDebouncedValue(tenant, TYPING_PAUSE_MS);
  const options = useData(Options, { tenant: settled }).data?.signInOptions;
  if (!options?.oidc) return null;

  async function begin() {
    const { url, binding } = (await mutate(BeginOidc, { tenant }, { quiet: true })).beginOidcSignIn;
    const pending: PendingSignIn = { tenant, binding, returnTo: location.pathname + location.search };
    sessionStorage.setItem(PENDING_SIGN_IN_KEY, JSON.stringify(pending));
    location.assign(url);
  }

  return (
    <>
      <Divider label={t.or} />
      <Button variant="default" size="md" onClick={() => attempt(begin)}>
        {t.signInWith(options.oidcName || t.singleSignOn)}
      </Button>
    </>
  );
}
