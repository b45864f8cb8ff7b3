// Picks colleagues by searching the server, however many there are.

import { MultiSelect, Select, Text, type ComboboxItem, type InputWrapperProps } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { graphql, useData } from "@/api";
import { messages } from "@/language";
import { nameOf, Person } from "./Person";
import { useNames } from "./useNames";
import { words } from "./words";

const TYPING_PAUSE_MS = 200;

const People = graphql(`
  query People($search: String) {
    people(search: $search, first: 20) {
      nodes {
        id
        username
        name
        department
      }
    }
  }
`);

const t = messages({
  placeholder: ["Search by name", "按姓名搜索"],
  nobody: ["Nobody found", "未找到相关人员"],
});

interface Props extends Pick<
  InputWrapperProps,
  "id" | "label" | "description" | "error" | "required" | "w" | "inputWrapperOrder"
> {
  /** What the value holds. */
  by?: "id" | "username";
  placeholder?: string;
  disabled?: boolean;
  readOnly?: boolean;
  "aria-label"?: string;
}

function usePeople(by: "id" | "username", chosen: string[]) {
  const [typed, setTyped] = useState("");
  const [labels, setLabels] = useState<Record<string, string>>({});
  // Those who were chosen earlier need not be among the people found now.
  const nameFor = useNames(by === "username" ? chosen.filter((value) => !Object.hasOwn(labels, value)) : []);
  const labelOf = (value: string) => (Object.hasOwn(labels, value) ? labels[value] : nameFor(value));
  // A single choice is shown as the box's text, which is then no search.
  const [search] = useDebouncedValue(chosen.map(labelOf).includes(typed) ? "" : typed, TYPING_PAUSE_MS);
  const { data, fetching } = useData(People, { search });
  const found = new Map(data?.people.nodes.map((person) => [person[by], person]));

  const unlabelled = [...found].filter(([value]) => chosen.includes(value) && !Object.hasOwn(labels, value));
  if (unlabelled.length > 0) {
    setLabels({ ...labels, ...Object.fromEntries(unlabelled.map(([value, person]) => [value, nameOf(person)])) });
  }

  return {
    searchable: true,
    placeholder: t.placeholder,
    onSearchChange: setTyped,
    nothingFoundMessage: fetching ? words.loading : t.nobody,
    data: [
      ...[...found].map(([value, person]) => ({ value, label: nameOf(person) })),
      ...chosen.filter((value) => !found.has(value)).map((value) => ({ value, label: labelOf(value) })),
    ],
    filter: <Option,>({ options }: { options: Option[] }) =>
      options.filter((option) => found.has((option as ComboboxItem).value)),
    renderOption: ({ option }: { option: ComboboxItem }) => {
      const person = found.get(option.value);
      return (
        <>
          <Person user={person} />
          <Text span size="xs" c="dimmed" ml="auto" truncate>
            {[person?.department, person?.username].filter(Boolean).join(" · ")}
          </Text>
        </>
      );
    },
  };
}

export function UserPicker({
  by = "id",
  value,
  ...rest
}: Props & { value?: string | null; onChange: (value: string | null) => void }) {
  const people = usePeople(by, value ? [value] : []);
  const clearButtonProps = { "aria-label": words.clear };
  return (
    <Select
      {...people}
      value={value || null}
      clearable={!rest.required}
      clearButtonProps={clearButtonProps}
      {...rest}
    />
  );
}

export function UsersPicker({
  by = "id",
  value = [],
  ...rest
}: Props & { value?: string[]; onChange: (value: string[]) => void }) {
  return <MultiSelect {...usePeople(by, value)} value={value} hidePickedOptions {...rest} />;
}
