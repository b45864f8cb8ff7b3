import { Button, Stack, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useSearchParams } from "react-router";
import { ApiError, graphql, mutate } from "@/api";
import { setCredentials } from "@/session/credentials";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { useSubmit } from "@/ui/useSubmit";
import { Doorway } from "./Doorway";
import { t } from "./messages";

const LAST_TENANT_KEY = "stepwell.tenant";

const SignIn = graphql(`
  mutation SignIn($input: SignInInput!) {
    signIn(input: $input) {
      accessToken
      expiresAt
      refreshToken
    }
  }
`);

export default function SignInPage() {
  const [parameters] = useSearchParams();
  const tenant = parameters.get("tenant") ?? localStorage.getItem(LAST_TENANT_KEY) ?? "";
  const form = useForm({ initialValues: { tenant, username: "", password: "" } });
  const { onSubmit, isBusy, error } = useSubmit(form, async ({ tenant, username, password }) => {
    const input = { tenant: tenant.trim() || null, username: username.trim(), password };
    const { signIn } = await mutate(SignIn, { input }, { quiet: true });
    localStorage.setItem(LAST_TENANT_KEY, tenant.trim());
    setCredentials(signIn);
  });
  const exact = { autoCapitalize: "none", spellCheck: false, size: "md", withAsterisk: false };

  return (
    <Doorway title={t.signIn}>
      <form onSubmit={onSubmit}>
        <Stack>
          <TextInput
            label={t.tenant}
            description={t.tenantHint}
            autoFocus={!tenant}
            {...exact}
            {...form.getInputProps("tenant")}
          />
          <TextInput
            label={t.username}
            required
            autoComplete="username"
            autoFocus={!!tenant}
            {...exact}
            {...form.getInputProps("username")}
          />
          <TextInput
            label={t.password}
            required
            type="password"
            autoComplete="current-password"
            {...exact}
            {...form.getInputProps("password")}
          />
          <ErrorAlert error={error instanceof ApiError && error.code === "UNAUTHENTICATED" ? t.wrong : error} />
          <Button type="submit" size="md" mt={4} loading={isBusy}>
            {t.signIn}
          </Button>
        </Stack>
      </form>
    </Doorway>
  );
}
