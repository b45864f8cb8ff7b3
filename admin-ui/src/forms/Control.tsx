// The control with which each type of field is edited.

import { Checkbox, Group, MultiSelect, Radio, Select, Text, Textarea, TextInput } from "@mantine/core";
import { NumberBox } from "@/ui/NumberBox";
import { UserPicker, UsersPicker } from "@/ui/UserPicker";
import { useTyped } from "@/ui/useTyped";
import { words } from "@/ui/words";
import { AttachmentsInput } from "./Attachments";
import { t } from "./messages";
import { RowPicker } from "./RowPicker";
import type { Slot } from "./slots";

const SEARCHABLE_FROM_OPTIONS = 10;
/** form-js refuses to submit this value. */
const NO_NUMBER = "NaN";
const INPUT_TYPES: Record<string, string> = {
  email: "email",
  phone: "tel",
  date: "date",
  time: "time",
  datetime: "datetime-local",
};

function wrapperOf({ id, label, description, errors, field }: Slot) {
  return {
    id,
    label: label || undefined,
    description: description || undefined,
    error: errors.join(" ") || undefined,
    required: field.validate?.required,
    inputWrapperOrder: ["label", "input", "description", "error"] as ("label" | "input" | "description" | "error")[],
  };
}

function adornmentsOf({ prefix, suffix }: Slot) {
  const text = (words: string) =>
    words && (
      <Text size="sm" c="dimmed">
        {words}
      </Text>
    );
  const width = (words: string) => (words ? `calc(${words.length * 0.8}em + 20px)` : undefined);
  return {
    leftSection: text(prefix),
    leftSectionWidth: width(prefix),
    rightSection: text(suffix),
    rightSectionWidth: width(suffix),
  };
}

export function Control({ slot }: { slot: Slot }) {
  const { field, value, onChange } = slot;
  if (field.properties?.table) return <RowPicker slot={slot} wrapper={wrapperOf(slot)} />;
  if (field.properties?.picker === "user") {
    if (field.type === "taglist")
      return <UsersPicker {...wrapperOf(slot)} by="username" value={(value ?? []) as string[]} onChange={onChange} />;
    return <UserPicker {...wrapperOf(slot)} by="username" value={value as string} onChange={onChange} />;
  }
  switch (field.type) {
    case "textfield":
    case "textarea":
      return <Words slot={slot} />;
    case "number":
      return <Amount slot={slot} />;
    case "datetime":
      return <Moment slot={slot} />;
    case "filepicker":
      return <AttachmentsInput slot={slot} wrapper={wrapperOf(slot)} />;
    case "checkbox": {
      const { id, label, description, error, required } = wrapperOf(slot);
      return (
        <Checkbox
          {...{ id, label, description, error, required }}
          checked={value === true}
          onChange={(event) => onChange(event.target.checked)}
        />
      );
    }
    default:
      return <Choice slot={slot} />;
  }
}

function Words({ slot }: { slot: Slot }) {
  const [value, type] = useTyped(
    slot,
    (value) => String(value ?? ""),
    (typed) => typed,
  );
  const shared = { ...wrapperOf(slot), value };
  if (slot.field.type === "textarea")
    return <Textarea {...shared} autosize minRows={3} onChange={(event) => type(event.target.value)} />;
  const inputType = INPUT_TYPES[slot.field.validate?.validationType ?? ""];
  return (
    <TextInput {...shared} {...adornmentsOf(slot)} type={inputType} onChange={(event) => type(event.target.value)} />
  );
}

function Amount({ slot }: { slot: Slot }) {
  const valueFor = (digits: string | undefined): unknown => {
    if (digits === undefined) return NO_NUMBER;
    if (digits === "") return null;
    // As text, a number keeps the digits that a double would lose.
    const isExact = !slot.field.serializeToString && digits.replace(/\D/g, "").length <= 15;
    return isExact ? Number(digits) : digits;
  };
  return (
    <NumberBox
      {...wrapperOf(slot)}
      {...adornmentsOf(slot)}
      value={slot.value}
      onChange={slot.onChange}
      valueFor={valueFor}
    />
  );
}

function Moment({ slot }: { slot: Slot }) {
  const { subtype = "date", timeSerializingFormat } = slot.field;
  const isInstant = subtype === "datetime" && timeSerializingFormat !== "no_timezone";
  const show = (value: unknown) => {
    if (typeof value !== "string") return "";
    const at = new Date(value);
    const local = isInstant && new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toJSON();
    return (local || value).slice(0, { date: 10, time: 5, datetime: 16 }[subtype]);
  };
  const parse = (typed: string) =>
    (typed && isInstant ? new Date(typed).toJSON()?.replace(":00.000Z", "Z") : typed) || null;
  const [value, type] = useTyped(slot, show, parse);
  const max = { date: "9999-12-31", time: undefined, datetime: "9999-12-31T23:59" }[subtype];
  return (
    <TextInput
      {...wrapperOf(slot)}
      type={INPUT_TYPES[subtype]}
      max={max}
      value={value}
      onChange={(event) => type(event.target.value)}
    />
  );
}

/** An option's value may be any JSON, so the controls know it by that text. */
function Choice({ slot }: { slot: Slot }) {
  const { field, options, value, onChange } = slot;
  const data = [...new Map(options.map(({ label, value }) => [JSON.stringify(value), label]))].map(
    ([value, label]) => ({ value, label }),
  );
  const one = {
    value: value === null || value === undefined ? null : JSON.stringify(value),
    onChange: (picked: string | null) => onChange(picked === null ? null : JSON.parse(picked)),
  };
  const several = {
    value: Array.isArray(value) ? value.map((item) => JSON.stringify(item)) : [],
    onChange: (picked: string[]) => onChange(picked.map((item) => JSON.parse(item))),
  };
  const list = {
    data,
    placeholder: t.choose,
    nothingFoundMessage: t.nothingFound,
    searchable: field.searchable || data.length >= SEARCHABLE_FROM_OPTIONS,
  };
  const boxes = (Box: typeof Radio | typeof Checkbox) => (
    <Group gap="8px 20px" py={6}>
      {data.map((option) => (
        <Box key={option.value} {...option} />
      ))}
    </Group>
  );
  switch (field.type) {
    case "radio":
      return (
        <Radio.Group {...wrapperOf(slot)} {...one}>
          {boxes(Radio)}
        </Radio.Group>
      );
    case "checklist":
      return (
        <Checkbox.Group {...wrapperOf(slot)} {...several}>
          {boxes(Checkbox)}
        </Checkbox.Group>
      );
    case "taglist":
      return <MultiSelect {...wrapperOf(slot)} {...list} {...several} />;
    default:
      return (
        <Select
          {...wrapperOf(slot)}
          {...list}
          {...one}
          allowDeselect={false}
          clearable={!field.validate?.required}
          clearButtonProps={{ "aria-label": words.clear }}
        />
      );
  }
}
