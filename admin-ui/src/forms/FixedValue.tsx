// A value that cannot be changed reads as text, and prints as a record.

import { Group, Input } from "@mantine/core";
import type { ReactNode } from "react";
import { locale } from "@/language";
import { Person } from "@/ui/Person";
import { formatDate, formatDateTime } from "@/ui/Time";
import { useNames } from "@/ui/useNames";
import { words } from "@/ui/words";
import { AttachmentList } from "./Attachments";
import { isAttachments } from "./schema";
import type { Slot } from "./slots";

export function FixedValue({ slot }: { slot: Slot }) {
  return (
    <div data-invalid={slot.errors.length > 0 || undefined}>
      <div className="form-fixed-label">{slot.label}</div>
      <div className="form-fixed-value">{describe(slot)}</div>
      {slot.errors.length > 0 && <Input.Error>{slot.errors.join(" ")}</Input.Error>}
    </div>
  );
}

function describe({ field, value, options, prefix, suffix }: Slot): ReactNode {
  if (field.type === "checkbox") return value ? words.yes : words.no;
  const values = [value].flat().filter((item) => item !== null && item !== undefined && item !== "");
  if (values.length === 0) return "–";
  if (isAttachments(value)) return <AttachmentList files={value} />;
  if (field.properties?.picker === "user") {
    return (
      <Group gap="4px 16px">
        {values.map(String).map((username) => (
          <PickedUser key={username} username={username} />
        ))}
      </Group>
    );
  }
  const textOf = (item: unknown) => {
    const text = typeof item === "object" ? JSON.stringify(item) : String(item);
    if (field.type === "number") return formatNumber(text, field.decimalDigits);
    if (field.type === "datetime" && !Number.isNaN(Date.parse(text))) {
      return field.subtype === "datetime" ? formatDateTime(text) : formatDate(text);
    }
    return options.find((option) => JSON.stringify(option.value) === JSON.stringify(item))?.label ?? text;
  };
  return [prefix, values.map(textOf).join(", "), suffix].filter(Boolean).join(" ");
}

/** Formatted from its digits, so that none is lost. */
function formatNumber(digits: string, decimals = 0) {
  const options = { minimumFractionDigits: Math.min(decimals, 20), maximumFractionDigits: 20 };
  return Number.isNaN(Number(digits)) ? digits : new Intl.NumberFormat(locale, options).format(digits as `${number}`);
}

function PickedUser({ username }: { username: string }) {
  const nameFor = useNames([username]);
  return <Person user={{ username, name: nameFor(username) }} />;
}
