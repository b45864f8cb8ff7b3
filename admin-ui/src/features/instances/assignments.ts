// Variables as they are typed into a form, and as the API takes them.

import { messages } from "@/language";

export const valueKinds = messages({
  text: ["Text", "文本"],
  number: ["Number", "数字"],
  boolean: ["True or false", "布尔值"],
  json: ["JSON", "JSON"],
});

const t = messages({
  notJson: [
    (name: string) => `The value of ${name} is not valid JSON.`,
    (name: string) => `${name} 的值不是有效的 JSON。`,
  ],
  notNumber: [
    (name: string) => `The value of ${name} must be a number such as 1250.5, without separators.`,
    (name: string) => `${name} 的值必须是数字，例如 1250.5，不带分隔符。`,
  ],
  tooLong: [
    (name: string) =>
      `A number in ${name} has more than 15 digits, which a browser would round. Set it in the GraphQL console.`,
    (name: string) => `${name} 中的数字超过 15 位，浏览器会将其舍入。请在 GraphQL 控制台中设置。`,
  ],
});

const EXACT_DIGITS = 15;
const STRING_OR_DIGITS = /"[^"\\]*(?:\\.[^"\\]*)*"|[\d.]+/g;

export type Assignment = { name: string; kind: keyof typeof valueKinds; text: string };

export const BLANK: Assignment = { name: "", kind: "text", text: "" };

export function assignmentOf(name: string, value: unknown): Assignment {
  if (typeof value === "string") return { name, kind: "text", text: value };
  const kind = typeof value === "number" ? "number" : typeof value === "boolean" ? "boolean" : "json";
  return { name, kind, text: JSON.stringify(value, null, 2) };
}

function valueOf({ name, kind, text }: Assignment): unknown {
  if (kind === "text") return text;
  if (kind === "boolean") return text === "true";
  const numbers = text.match(STRING_OR_DIGITS)?.filter((token) => !token.startsWith('"')) ?? [];
  if (numbers.some((digits) => digits.replace(".", "").replace(/^0+|0+$/g, "").length > EXACT_DIGITS))
    throw new Error(t.tooLong(name));
  if (kind === "number") {
    if (!/^[+-]?\d+(\.\d+)?$/.test(text.trim())) throw new Error(t.notNumber(name));
    return Number(text);
  }
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(t.notJson(name), { cause });
  }
}

/** Throws an error that names the variable whose value cannot be read. Rows without a name are passed over. */
export function variablesOf(assignments: Assignment[]): Record<string, unknown> {
  return Object.fromEntries(
    assignments.filter(({ name }) => name.trim()).map((each) => [each.name.trim(), valueOf(each)]),
  );
}
