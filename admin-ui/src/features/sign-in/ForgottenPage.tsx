import { Alert, Button, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconMailCheck } from "@tabler/icons-react";
import { useState } from "react";
import { graphql, mutate } from "@/api";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { useSubmit } from "@/ui/useSubmit";
import { BackToSignIn } from "./BackToSignIn";
import { Doorway } from "./Doorway";
import { EXACT_INPUT, useLikelyTenant } from "./entering";
import { t } from "./messages";

const RequestReset = graphql(`
  mutation RequestPasswordReset($input: RequestPasswordResetInput!) {
    requestPasswordReset(input: $input)
  }
`);

export default function ForgottenPage() {
  const [isSent, setSent] = useState(false);
  const form = useForm({ initialValues: { tenant: useLikelyTenant(), username: "" } });
  const { onSubmit, isBusy, error } = useSubmit(form, async ({ tenant, username }) => {
    await mutate(RequestReset, { input: { tenant: tenant.trim(), username: username.trim() } }, { quiet: true });
    setSent(true);
  });
  return (
    <Doorway title={t.forgot}>
      {isSent ? (
        <Alert icon={<IconMailCheck />}>{t.linkSent}</Alert>
      ) : (
        <form onSubmit={onSubmit}>
          <Stack>
            <Text c="dimmed">{t.forgotHint}</Text>
            <TextInput label={t.tenant} required {...EXACT_INPUT} {...form.getInputProps("tenant")} />
            <TextInput
              label={t.usernameOrEmail}
              required
              autoFocus
              {...EXACT_INPUT}
              {...form.getInputProps("username")}
            />
            <ErrorAlert error={error} />
            <Button type="submit" size="md" mt={4} loading={isBusy}>
              {t.sendLink}
            </Button>
          </Stack>
        </form>
      )}
      <BackToSignIn />
    </Doorway>
  );
}
