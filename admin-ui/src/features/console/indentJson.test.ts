import { expect, test } from "vitest";
import { indentJson } from "./indentJson";

test("it indents as JSON.stringify does, whatever the strings hold", () => {
  const value = { 'a"{': [1, { b: "x,\\" }, [], {}], c: "[:]", d: null };
  expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
});

test("long numbers keep every digit", () => {
  expect(indentJson("[12345678901234567890.10]")).toBe("[\n  12345678901234567890.10\n]");
});
