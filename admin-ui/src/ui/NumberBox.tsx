// A box for a number. One that drops or swaps separators as they are typed would make 1250 of `12,50`.

import { TextInput, type TextInputProps } from "@mantine/core";
import { useState } from "react";
import { messages } from "@/language";
import { readNumber } from "./numbers";
import { useTyped } from "./useTyped";

const t = messages({
  number: ["Enter a number, such as 1234.5.", "请输入数字，例如 1234.5。"],
  count: ["Enter a whole number.", "请输入整数。"],
});

interface Props<Value> extends Omit<TextInputProps, "value" | "onChange"> {
  value: Value;
  onChange: (value: Value) => void;
  /** The value for what `readNumber` gives. */
  valueFor: (digits: string | undefined) => Value;
  /** Takes no fraction, and nothing below zero. */
  isCount?: boolean;
}

export function NumberBox<Value>({ value, onChange, valueFor, isCount, error, ...input }: Props<Value>) {
  const [isTyping, setTyping] = useState(false);
  const read = (typed: string) => {
    const digits = readNumber(typed);
    return isCount && /\D/.test(digits ?? "") ? undefined : digits;
  };
  const [typed, type] = useTyped(
    { value, onChange },
    (it) => String(it ?? ""),
    (it) => valueFor(read(it)),
  );
  const digits = read(typed);

  function showAsRead() {
    setTyping(false);
    if (isTyping && digits !== undefined && digits !== typed) type(digits);
  }

  return (
    <TextInput
      {...input}
      inputMode={isCount ? "numeric" : "decimal"}
      autoComplete="off"
      value={typed}
      error={digits === undefined && !isTyping ? t[isCount ? "count" : "number"] : error}
      onChange={(event) => (setTyping(true), type(event.target.value))}
      onBlur={showAsRead}
    />
  );
}
