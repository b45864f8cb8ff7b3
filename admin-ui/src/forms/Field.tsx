// One field of a form: its control or, where it cannot be changed, its value as text.

import { Anchor } from "@mantine/core";
import { useState } from "react";
import { Control } from "./Control";
import { FixedValue } from "./FixedValue";
import type { Slot } from "./slots";

export function Field({ slot }: { slot: Slot }) {
  const [isTyping, setTyping] = useState(false);
  if (slot.field.type === "iframe") return <ExternalPage slot={slot} />;
  if (slot.isFixed) return <FixedValue slot={slot} />;
  const onChange = (value: unknown) => {
    setTyping(true);
    slot.onChange(value);
  };
  // Half an address is not yet a wrong one.
  const errors = isTyping ? [] : slot.errors;
  return (
    <div onBlur={() => setTyping(false)} data-invalid={slot.errors.length > 0 || undefined}>
      <Control slot={{ ...slot, onChange, errors }} />
    </div>
  );
}

/** The app frames no other site, so it links to it. */
function ExternalPage({ slot: { url, label } }: { slot: Slot }) {
  if (!/^https?:\/\//i.test(url)) return null;
  return (
    <Anchor href={url} target="_blank" rel="noreferrer" size="sm">
      {label || url}
    </Anchor>
  );
}
