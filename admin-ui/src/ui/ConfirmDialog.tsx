import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { FormDialog } from "./FormDialog";

interface Props {
  title: string;
  confirmLabel: string;
  danger?: boolean;
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
}

/** Open for as long as it is rendered. It closes itself when `onConfirm` succeeds. */
export function ConfirmDialog({ confirmLabel, onConfirm, children, ...dialog }: Props) {
  return (
    <FormDialog initial={{}} submitLabel={confirmLabel} onSubmit={onConfirm} {...dialog}>
      {() => (
        <Text component="div" size="sm">
          {children}
        </Text>
      )}
    </FormDialog>
  );
}
