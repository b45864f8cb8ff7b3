import { Button, Stack, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useNavigate } from "react-router";
import type { Credentials } from "@/session/credentials";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { useSubmit } from "@/ui/useSubmit";
import { enter, EXACT_INPUT } from "./entering";
import { t } from "./messages";

interface Props {
  tenant: string;
  username?: string;
  save: (password: string) => Promise<Credentials>;
}

/** Sets a password by way of an emailed link, and signs its owner in. */
export function NewPassword({ tenant, username, save }: Props) {
  const navigate = useNavigate();
  const form = useForm({
    initialValues: { password: "", repeated: "" },
    validate: { repeated: (repeated, { password }) => (repeated === password ? null : t.differs) },
  });
  const { onSubmit, isBusy, error } = useSubmit(form, async ({ password }) => {
    enter(tenant, await save(password));
    await navigate("/", { replace: true });
  });
  const secret = { ...EXACT_INPUT, type: "password", required: true, autoComplete: "new-password" };
  return (
    <form onSubmit={onSubmit}>
      <Stack>
        {tenant && <TextInput label={t.tenant} value={tenant} readOnly variant="filled" size="md" />}
        {username && (
          <TextInput label={t.username} value={username} readOnly variant="filled" size="md" autoComplete="username" />
        )}
        <TextInput label={t.newPassword} autoFocus {...secret} {...form.getInputProps("password")} />
        <TextInput label={t.repeatPassword} {...secret} {...form.getInputProps("repeated")} />
        <ErrorAlert error={error} />
        <Button type="submit" size="md" mt={4} loading={isBusy}>
          {t.saveAndSignIn}
        </Button>
      </Stack>
    </form>
  );
}
