import { expect, test } from "vitest";
import { assignmentOf, variablesOf } from "./assignments";

test("a value that is opened and saved stays what it was", () => {
  const variables = {
    code: "12345678901234567890",
    total: -0.25,
    paid: false,
    none: null,
    lines: [{ id: "1234567890123456789" }],
  };
  expect(variablesOf(Object.entries(variables).map(([name, value]) => assignmentOf(name, value)))).toEqual(variables);
});

test.each([
  ["number", "1,000", /without separators/],
  ["number", "", /must be a number/],
  ["number", "12345678901234567", /would round/],
  ["json", '{"total": 0.12345678901234567}', /would round/],
  ["json", "{total: 1}", /not valid JSON/],
] as const)("the %s %j is refused", (kind, text, reason) => {
  expect(() => variablesOf([{ name: "total", kind, text }])).toThrow(reason);
});
