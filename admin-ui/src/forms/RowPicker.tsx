// Picks rows of a table by searching the server, and fills other fields from the chosen one.

import { type InputWrapperProps, MultiSelect, Select, TagsInput, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { use, useState } from "react";
import { graphql, useData } from "@/api";
import { describeError } from "@/ui/ErrorAlert";
import { words } from "@/ui/words";
import { FileAccess } from "./Attachments";
import { t } from "./messages";
import type { Values } from "./schema";
import { filledPaths, type Slot } from "./slots";

const TYPING_PAUSE_MS = 200;

const Options = graphql(`
  query FormOptions($input: FormOptionsInput!) {
    formOptions(input: $input) {
      value
      label
      fill
    }
  }
`);

type Wrapper = Pick<InputWrapperProps, "id" | "label" | "description" | "error" | "required" | "inputWrapperOrder">;

export function RowPicker({ slot, wrapper }: { slot: Slot; wrapper: Wrapper }) {
  const { form, source } = use(FileAccess);
  const chosen = [slot.value].flat().filter((item) => item !== null && item !== undefined && item !== "");
  const [typed, setTyped] = useState("");
  const [labels, setLabels] = useState(new Map<string, string>());
  const labelOf = (item: unknown) => labels.get(String(item)) ?? String(item);
  // A single choice is shown as the box's text, which is then no search.
  const [search] = useDebouncedValue(chosen.map(labelOf).includes(typed) ? "" : typed, TYPING_PAUSE_MS);
  const input = { task: source?.task, process: source?.process, field: slot.path.replace(/\.\d+(?=\.)/g, ""), search };
  const { data, error, fetching } = useData(Options, { input }, { pause: !source });
  const takesSeveral = slot.field.type === "taglist";

  // A draft's form is not deployed, so the server has no options for it.
  if (!source && takesSeveral) return <TagsInput {...wrapper} value={chosen.map(String)} onChange={slot.onChange} />;
  if (!source)
    return (
      <TextInput {...wrapper} defaultValue={chosen.join()} onChange={(event) => slot.onChange(event.target.value)} />
    );

  const found = new Map(data?.formOptions.map((option) => [String(option.value), option]));
  const valueOf = (id: string) => found.get(id)?.value ?? chosen.find((item) => String(item) === id);
  const remember = () => setLabels(new Map([...labels, ...[...found].map(([id, { label }]) => [id, label] as const)]));
  function pickOne(id: string | null) {
    remember();
    slot.onChange(id === null ? null : valueOf(id));
    const row = /^.*\.\d+\./.exec(slot.path)?.[0] ?? "";
    const cells = Object.entries((found.get(id ?? "")?.fill ?? {}) as Values).map(([path, cell]) => [row + path, cell]);
    const blanks = id === null ? filledPaths([slot]).map((path) => [path, null]) : [];
    form?.fill(Object.fromEntries([...blanks, ...cells]));
  }
  function pickSeveral(ids: string[]) {
    remember();
    slot.onChange(ids.map(valueOf));
  }
  const list = {
    ...wrapper,
    searchable: true,
    placeholder: t.choose,
    onSearchChange: setTyped,
    nothingFoundMessage: error ? describeError(error) : fetching ? words.loading : t.nothingFound,
    data: [
      ...[...found].map(([value, { label }]) => ({ value, label })),
      ...chosen
        .filter((item) => !found.has(String(item)))
        .map((item) => ({ value: String(item), label: labelOf(item) })),
    ],
    filter: <Option,>({ options }: { options: Option[] }) =>
      options.filter((option) => found.has((option as { value: string }).value)),
  };
  if (takesSeveral)
    return <MultiSelect {...list} hidePickedOptions value={chosen.map(String)} onChange={pickSeveral} />;
  return (
    <Select
      {...list}
      value={chosen.length > 0 ? String(chosen[0]) : null}
      onChange={pickOne}
      allowDeselect={false}
      clearable={!wrapper.required}
      clearButtonProps={{ "aria-label": words.clear }}
    />
  );
}
