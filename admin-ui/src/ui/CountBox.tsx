// A box for a whole number that may be left empty.

import type { TextInputProps } from "@mantine/core";
import { locale, messages } from "@/language";
import { NumberBox } from "./NumberBox";

const t = messages({
  range: [
    (least: string, most: string) => `Enter a whole number from ${least} to ${most}.`,
    (least: string, most: string) => `请输入 ${least} 到 ${most} 之间的整数。`,
  ],
});

/** Null for an empty box, and undefined for what is no whole number. */
export type Count = number | null | undefined;

const countOf = (digits: string | undefined) => (digits ? Number(digits) : digits === "" ? null : undefined);

type Props = Omit<TextInputProps, "value" | "onChange"> & { value?: Count; onChange: (value: Count) => void };

export function CountBox({ value, ...input }: Props) {
  return <NumberBox {...input} isCount value={value} valueFor={countOf} />;
}

/** A form's rule for such a box. */
export const within = (least: number, most: number) => (count: Count) =>
  count === null || (count !== undefined && count >= least && count <= most)
    ? null
    : t.range(least.toLocaleString(locale), most.toLocaleString(locale));
