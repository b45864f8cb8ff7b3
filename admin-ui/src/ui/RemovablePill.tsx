import { Pill } from "@mantine/core";
import { translate } from "@/language";

/** Mantine hides a pill's button from the keyboard, as it expects a text box around it. */
export function RemovablePill({ text, onRemove }: { text: string; onRemove: () => void }) {
  const button = { "aria-label": translate([`Remove ${text}`, `移除 ${text}`]), "aria-hidden": false, tabIndex: 0 };
  return (
    <Pill
      withRemoveButton
      removeButtonProps={button}
      onRemove={onRemove}
      title={text}
      maw="min(60vw, 420px)"
      bg="var(--line)"
    >
      {text}
    </Pill>
  );
}
