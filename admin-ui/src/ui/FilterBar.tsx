// The row of filters above a list. Their values are text in the address, empty for "any".

import { Group, Select, type SelectProps, TextInput } from "@mantine/core";
import dayjs from "dayjs";
import type { ReactNode } from "react";
import { words } from "./words";

export function FilterBar({ children }: { children: ReactNode }) {
  return (
    <Group gap="xs" align="end">
      {children}
    </Group>
  );
}

type Filter = { label: string; value: string; onChange: (value: string) => void };

export function SelectFilter({ label, value, onChange, data }: Filter & Pick<SelectProps, "data">) {
  return (
    <Select
      aria-label={label}
      placeholder={label}
      data={data}
      value={value || null}
      onChange={(chosen) => onChange(chosen ?? "")}
      searchable
      clearable
      nothingFoundMessage={words.none}
      flex="1 1 150px"
      maw={{ sm: 220 }}
    />
  );
}

/** Applies on Enter or on leaving the field, since half a value would match nothing. */
export function TextFilter({ label, placeholder, value, onChange }: Filter & { placeholder?: string }) {
  return (
    <TextInput
      key={value}
      label={label}
      placeholder={placeholder}
      defaultValue={value}
      onBlur={(event) => event.target.value.trim() !== value && onChange(event.target.value.trim())}
      onKeyDown={(event) => event.key === "Enter" && onChange(event.currentTarget.value.trim())}
      flex="1 1 150px"
      maw={{ sm: 220 }}
    />
  );
}

export function DayFilter({ label, value, onChange }: Filter) {
  return (
    <TextInput
      type="date"
      label={label}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      flex="1 1 150px"
      maw={{ sm: 180 }}
    />
  );
}

/** The instant at which a day begins where the reader is, or one of the days after it. */
export function startOfDay(day: string, daysLater = 0) {
  return dayjs(day).isValid() ? dayjs(day).add(daysLater, "day").toISOString() : undefined;
}
