import { TextInput, type TextInputProps } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { useState, type Ref } from "react";
import { words } from "./words";

const TYPING_PAUSE_MS = 250;

interface Props extends Omit<TextInputProps, "value" | "onChange"> {
  value: string;
  onChange: (value: string) => void;
  ref?: Ref<HTMLInputElement>;
}

/** Reports its text when the typing pauses. */
export function SearchBox({ value, onChange, placeholder = words.search, ...rest }: Props) {
  const [typed, setTyped] = useState<string>();
  const report = useDebouncedCallback(onChange, TYPING_PAUSE_MS);
  if (typed === value) setTyped(undefined);
  return (
    <TextInput
      type="search"
      aria-label={placeholder}
      placeholder={placeholder}
      leftSection={<IconSearch size={16} />}
      flex="1 1 14rem"
      maw={420}
      value={typed ?? value}
      onChange={({ currentTarget }) => {
        setTyped(currentTarget.value);
        report(currentTarget.value);
      }}
      {...rest}
    />
  );
}
