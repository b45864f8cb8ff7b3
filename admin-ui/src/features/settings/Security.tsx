import { Button, Group, TextInput } from "@mantine/core";
import { useState } from "react";
import { graphql, mutate } from "@/api";
import { setCredentials } from "@/session/credentials";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { FormDialog } from "@/ui/FormDialog";
import { notify } from "@/ui/notify";
import { Section } from "@/ui/Section";
import { t } from "./messages";

const ChangePassword = graphql(`
  mutation ChangePassword($input: ChangePasswordInput!) {
    changePassword(input: $input)
  }
`);
const SignOutEverywhere = graphql(`
  mutation SignOutEverywhere {
    signOut(everywhere: true)
  }
`);

export function Security() {
  const [dialog, setDialog] = useState<"password" | "signOut">();
  const onClose = () => setDialog(undefined);
  const secret = { type: "password", required: true, autoComplete: "new-password" };
  return (
    <Section title={t.security} description={t.securityHint}>
      <Group gap="xs">
        <Button variant="default" onClick={() => setDialog("password")}>
          {t.changePassword}
        </Button>
        <Button variant="default" onClick={() => setDialog("signOut")}>
          {t.signOutEverywhere}
        </Button>
      </Group>
      {dialog === "password" && (
        <FormDialog
          title={t.changePassword}
          initial={{ currentPassword: "", newPassword: "", repeated: "" }}
          validate={{ repeated: (repeated, { newPassword }) => (repeated === newPassword ? null : t.differs) }}
          onSubmit={({ currentPassword, newPassword }) =>
            mutate(ChangePassword, { input: { currentPassword, newPassword } }).then(() => notify(t.passwordChanged))
          }
          onClose={onClose}
        >
          {(form) => (
            <>
              <TextInput
                label={t.currentPassword}
                {...secret}
                autoComplete="current-password"
                data-autofocus
                {...form.getInputProps("currentPassword")}
              />
              <TextInput label={t.newPassword} {...secret} {...form.getInputProps("newPassword")} />
              <TextInput label={t.repeatPassword} {...secret} {...form.getInputProps("repeated")} />
            </>
          )}
        </FormDialog>
      )}
      {dialog === "signOut" && (
        <ConfirmDialog
          title={t.signOutEverywhere}
          confirmLabel={t.signOutEverywhere}
          onConfirm={() => mutate(SignOutEverywhere, {}, { quiet: true }).then(() => setCredentials(null))}
          onClose={onClose}
        >
          {t.signOutHint}
        </ConfirmDialog>
      )}
    </Section>
  );
}
