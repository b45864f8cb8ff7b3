import { expect, test } from "vitest";
import { readConditions, valueOf, writeConditions } from "./search";

test.each([
  ["120", 120],
  ["-1.50", -1.5],
  ["100.0", 100],
  ["0", 0],
  ["true", true],
  ['"120"', "120"],
  ["007", "007"],
  ["12345678901234567890", "12345678901234567890"],
  ["Infinity", "Infinity"],
  ["", ""],
])("%j is searched for as %j", (text, value) => expect(valueOf(text)).toBe(value));

test("conditions survive the address, and a damaged one is dropped", () => {
  const conditions = [{ name: "order.total", comparison: "AT_LEAST", text: "a & b" } as const];
  expect(readConditions(`${writeConditions(conditions)}\namount\tconstructor\t1`)).toEqual(conditions);
});
