// Before what cannot be undone, its subject's name is typed out.

import { TextInput, type TextInputProps } from "@mantine/core";
import { messages } from "@/language";

const t = messages({
  type: [(name: string) => `To confirm, type ${name}`, (name: string) => `请输入 ${name} 以确认`],
  differs: [(name: string) => `That is not ${name}.`, (name: string) => `输入的内容不是 ${name}。`],
});

export function TypedConfirmation({ expected, ...input }: TextInputProps & { expected: string }) {
  return (
    <TextInput
      label={t.type(expected)}
      required
      autoComplete="off"
      autoCapitalize="none"
      spellCheck={false}
      styles={{ label: { overflowWrap: "anywhere" } }}
      {...input}
    />
  );
}

/** A form's rule for that box. */
export const typedAs = (expected: string) => (typed: string) =>
  typed.trim().toLowerCase() === expected.toLowerCase() ? null : t.differs(expected);
