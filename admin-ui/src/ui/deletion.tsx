import { ConfirmDialog } from "./ConfirmDialog";
import { words } from "./words";

/** A menu's item that asks before it deletes, or does something else that cannot be undone. */
export function deletion(subject: string, consequence: string, act: () => Promise<unknown>, label = words.delete) {
  const dialog = (close: () => void) => (
    <ConfirmDialog title={`${label}: ${subject}`} confirmLabel={label} danger onConfirm={act} onClose={close}>
      {consequence}
    </ConfirmDialog>
  );
  return { label, danger: true, dialog };
}
