import { expect, test } from "vitest";
import { asEditable, newDecision } from "./dmn";

test.each([
  "http://www.omg.org/spec/DMN/20151101/dmn.xsd",
  "http://www.omg.org/spec/DMN/20151101",
  "http://www.omg.org/spec/DMN/20180521/MODEL/",
  "https://www.omg.org/spec/DMN/20230324/MODEL/",
])("a file in %s is edited as DMN 1.3, and saved as it came", (namespace) => {
  const file = (model: string) => `<definitions xmlns:dc="http://www.omg.org/spec/DMN/20180521/DC/" xmlns="${model}"/>`;
  const { xml, back } = asEditable(file(namespace));
  expect(xml).toBe(file("https://www.omg.org/spec/DMN/20191111/MODEL/"));
  expect(back(xml)).toBe(file(namespace));
});

test("a new decision's name stays text", () => {
  expect(newDecision("a", '"/><b>')).not.toContain("<b>");
});
