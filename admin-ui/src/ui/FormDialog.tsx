import { Button, Group, Modal, Stack, type ModalProps } from "@mantine/core";
import { useForm, type UseFormInput, type UseFormReturnType } from "@mantine/form";
import type { ReactNode } from "react";
import { ErrorAlert } from "./ErrorAlert";
import { useFocusBack } from "./useFocusBack";
import { useSubmit } from "./useSubmit";
import { words } from "./words";

interface Props<Values extends Record<string, unknown>> {
  title: string;
  submitLabel?: string;
  initial: Values;
  validate?: UseFormInput<Values>["validate"];
  onSubmit: (values: Values) => Promise<unknown>;
  onClose: () => void;
  danger?: boolean;
  /** False for as long as something that must be read first is loading. */
  isReady?: boolean;
  size?: ModalProps["size"];
  children: (form: UseFormReturnType<Values>) => ReactNode;
}

/** Open for as long as it is rendered. It closes itself when `onSubmit` succeeds. */
export function FormDialog<Values extends Record<string, unknown>>(props: Props<Values>) {
  const { title, submitLabel = words.save, onClose, danger, isReady = true, size, children } = props;
  const form = useForm<Values>({ initialValues: props.initial, validate: props.validate });
  const { onSubmit, isBusy, error } = useSubmit(form, (values) => props.onSubmit(values).then(onClose));
  useFocusBack();

  return (
    <Modal opened title={title} size={size} onClose={onClose} closeOnClickOutside={!form.isDirty()}>
      <form onSubmit={onSubmit}>
        <Stack>
          {children(form)}
          <ErrorAlert error={error} />
          <Group justify="flex-end" gap="xs" mt={4}>
            <Button variant="default" onClick={onClose}>
              {words.cancel}
            </Button>
            <Button type="submit" color={danger ? "red" : undefined} loading={isBusy} disabled={!isReady}>
              {submitLabel}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
