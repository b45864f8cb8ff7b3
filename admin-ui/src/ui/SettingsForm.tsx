// A card of settings with its own Save button.

import { Button, Group, Stack } from "@mantine/core";
import { type UseFormReturnType, useForm } from "@mantine/form";
import type { ReactNode } from "react";
import { translate } from "@/language";
import { ErrorAlert } from "./ErrorAlert";
import { notify } from "./notify";
import { Section } from "./Section";
import { useSubmit } from "./useSubmit";
import { words } from "./words";

interface Props<Values extends Record<string, unknown>> {
  title: string;
  description?: ReactNode;
  initial: Values;
  onSubmit: (values: Values) => Promise<unknown>;
  /** Further buttons, beside Save. */
  actions?: ReactNode;
  children: (form: UseFormReturnType<Values>) => ReactNode;
}

export function SettingsForm<Values extends Record<string, unknown>>(props: Props<Values>) {
  const form = useForm<Values>({ initialValues: props.initial });
  const { onSubmit, isBusy, error } = useSubmit(form, async (values) => {
    await props.onSubmit(values);
    notify(translate(["Saved.", "已保存。"]));
  });
  return (
    <Section title={props.title} description={props.description}>
      <form onSubmit={onSubmit} aria-label={props.title}>
        <Stack>
          {props.children(form)}
          <ErrorAlert error={error} />
          <Group justify="flex-end" gap="xs">
            {props.actions}
            <Button type="submit" loading={isBusy}>
              {words.save}
            </Button>
          </Group>
        </Stack>
      </form>
    </Section>
  );
}
