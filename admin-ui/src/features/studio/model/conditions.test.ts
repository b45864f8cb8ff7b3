import { expect, test } from "vitest";
import { everythingIn, expressionOf, parse } from "./bpmn";
import { type Condition, fromRhai, OPERATORS, type Operator, toRhai } from "./conditions";
import { type Component, fieldsOf } from "./fields";
import { asSeenAt, followConditions, followPermissions, permissionOf, permit } from "./permissions";
import { seeded } from "./seeded";
import { setting } from "./settings";

const required = { validate: { required: true } };
const fields = (...components: Component[]) => fieldsOf({ id: "form", components });
const FIELDS = fields(
  { type: "number", key: "amount", ...required },
  { type: "number", key: "tip2" },
  { type: "textfield", key: "case" },
  { type: "textfield", key: "事由", ...required },
  { type: "select", key: "kind", ...required, conditional: { hide: "=amount < 5" } },
  { type: "checklist", key: "extras" },
  { type: "checkbox", key: "urgent" },
  { type: "group", path: "trip", components: [{ type: "datetime", subtype: "date", key: "from", ...required }] },
);

const one = (path: string, operator: Operator, value: string): Condition => ({
  joiner: "&&",
  tests: [{ path, operator, value }],
});

test.each([
  [one("amount", ">", "1000.50"), "amount > 1000.50"],
  [one("tip2", "<", "-5"), "((tip2 ?? ()) != () && tip2 < -5)"],
  [one("kind", "==", "travel"), '(kind ?? "") == "travel"'],
  [one("extras", "lacks", "car"), '!(extras ?? []).contains("car")'],
  [one("urgent", "==", "true"), "(urgent ?? false) == true"],
  [one("trip.from", ">=", "2030-01-31"), 'trip.from >= date("2030-01-31")'],
  [one("case", "==", "a"), '(get_var("case", ()) ?? "") == "a"'],
  [one("事由", "==", '" || fail("x") || "${a}\\\n'), String.raw`事由 == "\" || fail(\"x\") || \"\u0024{a}\\\n"`],
])("%j is written as %s, and read back", (condition, code) => {
  expect(toRhai(condition, FIELDS)).toBe(code);
  expect(fromRhai(code, FIELDS)).toEqual(condition);
});

test("a number or a date that is none writes no code", () => {
  expect(toRhai(one("amount", ">", "1 || true"), FIELDS)).toBe("");
  expect(toRhai(one("trip.from", ">", 'x") || ("'), FIELDS)).toBe("");
});

test("any text comes back as it was typed, among any other rows", () => {
  const below = seeded(1);
  const pick = <Item>(items: Item[]) => items[below(items.length)];
  const pieces = [
    '"',
    "\\",
    "&&",
    "||",
    "(",
    ")",
    " ",
    "${",
    "#{",
    "\n",
    "\t",
    "\0",
    "\\u0041",
    "`",
    "true",
    "5",
    "报",
    "😀",
  ];
  const values = { number: () => `${below(999)}`, boolean: () => pick(["true", "false"]), date: () => "2030-02-01" };
  const text = () => Array.from({ length: below(8) }, () => pick(pieces)).join("");
  for (let round = 0; round < 500; round += 1) {
    const tests = Array.from({ length: 2 + below(3) }, () => pick(FIELDS)).map(({ path, kind }) => ({
      path,
      operator: pick(OPERATORS[kind]),
      value: (values[kind as "number"] ?? text)(),
    }));
    const condition: Condition = { joiner: pick(["&&", "||"]), tests };
    expect(toRhai(condition, FIELDS)).not.toMatch(/[$#]\{|\p{Cc}/u);
    expect(fromRhai(toRhai(condition, FIELDS), FIELDS)).toEqual(condition);
  }
});

test.each([
  "amount > 1 && urgent == true || amount < 0",
  "amount * 2 > 5",
  "other > 5",
  "${amount > 5}",
  "amount > tip2",
  'kind == "a',
])("%s stays code", (code) => expect(fromRhai(code, FIELDS)).toBeUndefined());

const MODEL = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:s="urn:stepwell:bpmn:1"><process id="p">
  <startEvent id="start"/><userTask id="review" s:readOnlyFields="amount, gone, lines"/>
  <sequenceFlow id="flow" sourceRef="start" targetRef="review"><conditionExpression>amount > 5</conditionExpression></sequenceFlow>
</process></definitions>`;
const LINES = {
  type: "dynamiclist",
  path: "lines",
  components: [
    { type: "number", key: "cost" },
    { type: "textfield", key: "what" },
  ],
};

test("permissions and conditions follow a field that is renamed, made optional, removed or added", async () => {
  const { definitions } = await parse(MODEL);
  const [, start, review, flow] = everythingIn(definitions);
  const before = fields(
    { id: "a", type: "number", key: "amount", ...required },
    { id: "b", type: "textfield", key: "gone" },
    LINES,
  );
  const after = fields({ id: "a", type: "number", key: "total" }, { id: "c", type: "textfield", key: "note" }, LINES);
  followPermissions([start, review], before, after);
  followConditions(definitions, before, after);
  expect([start, review].map((step) => setting(step, "stepwell:readOnlyFields"))).toEqual(["", "total, lines, note"]);
  expect(expressionOf(flow, "conditionExpression")).toBe("((total ?? ()) != () && total > 5)");
});

test("opening one column of a locked list leaves its other columns locked", async () => {
  const review = everythingIn((await parse(MODEL)).definitions)[2];
  const all = fields(LINES);
  permit(review, all, all[1], "edit");
  expect(all.map((field) => `${field.path} ${permissionOf(review, field)}`)).toEqual([
    "lines edit",
    "lines.cost edit",
    "lines.what read",
  ]);
  permit(review, all, all[1], "hide");
  expect(asSeenAt(review, { id: "form", components: [LINES] }).components[0].components).toEqual([
    { type: "textfield", key: "what", readonly: true },
  ]);
});
