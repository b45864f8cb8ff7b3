// Generated tables give the same results here and on Camunda 7's DMN engine. It needs Java 17, and in `CAMUNDA_CLASSPATH`
// the jars of camunda-engine-dmn and Jackson. `SEED` and `TABLES` choose other tables.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { deciding, dmn } from "../harness/decisions.mjs";
import { journey } from "../harness/index.mjs";
import { start } from "../harness/processes.mjs";

const POLICIES = ["UNIQUE", "ANY", "FIRST", "RULE ORDER", "COLLECT"].concat(
  ["SUM", "MIN", "MAX", "COUNT"].map((aggregation) => `COLLECT/${aggregation}`),
);
const MAPPINGS = ["resultList", "resultList", "collectEntries", "singleResult", "singleEntry"];
const INPUTS_PER_TABLE = 6;

let state = Number(process.env.SEED ?? 1);
const below = (limit) => ((state = (state * 48271) % 2147483647) >> 4) % limit;
const pick = (options) => options[below(options.length)];
const some = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, (_, at) => make(at));

const whole = () => below(8) - 2;
const half = () => whole() + pick([0, 0.5, 0.25]);
const word = () => pick(["gold", "silver", "Gold", ""]);
const day = () => `2030-01-0${1 + below(5)}T${pick(["00", "12"])}:00:00`;
const ordered = (value) => () =>
  pick([
    () => value(),
    () => `${pick(["<", "<=", ">", ">="])} ${value()}`,
    () => `${pick(["[", "(", "]"])}${value()}..${value()}${pick(["]", ")", "["])}`,
  ])();
const COLUMNS = {
  integer: { value: whole, test: ordered(() => pick([whole(), whole(), "limit"])) },
  double: { value: half, test: () => pick([ordered(half), ordered(half), () => `? * 2 > ${whole()}`])() },
  string: { value: word, test: () => pick([`"${word()}"`, `"${word()}"`, `starts with(?, "g")`, "words"]) },
  boolean: { value: () => below(2) === 0, test: () => pick(["true", "false"]) },
  date: { value: day, test: ordered(() => `date and time("${day()}")`) },
};
const RESULTS = {
  double: () => pick([`${half()}`, `${whole()}`, "limit * 1.5", "if limit > 1 then 10 else -10", "abs(limit - 3)", ""]),
  string: () => pick([`"${word()}"`, '"tier " + string(limit)', 'upper case("a")', "null", ""]),
};

function cell(type) {
  // In a list or under `not`, Camunda takes `true` for a condition that always holds.
  const tests = some(1, type === "boolean" ? 1 : 2, COLUMNS[type].test).join(", ");
  const negated = tests === "true" ? "not(false)" : `not(${tests})`;
  return pick(["-", "", tests, tests, tests, negated, pick(["null", "not(null)"])]);
}

function table(id, policy, earlier) {
  const inputs = some(1, 3, () => pick(Object.keys(COLUMNS))).map((type) => [`${type}Input`, type]);
  if (earlier) inputs.push([earlier.outputs[0][0], "double"]);
  const others = policy.includes("/") ? [] : some(0, 1, () => [`${id}Text`, "string"]);
  const outputs = [[`${id}Number`, "double"], ...others];
  const rules = some(1, 5, () => [
    ...inputs.map(([, type]) => cell(type)),
    ...outputs.map(([, type]) => RESULTS[type]()),
  ]);
  return { id, policy, inputs, outputs, rules, needs: earlier ? [earlier.id] : [] };
}

function generate(at) {
  const policy = POLICIES[at % POLICIES.length];
  const earlier = below(4) === 0 && table(`e${at}`, pick(["FIRST", "COLLECT/SUM"]));
  // Camunda leaves a count of nothing without a name.
  const mapping = policy === "COLLECT/COUNT" ? "singleEntry" : pick(MAPPINGS);
  const attributes = `camunda:decisionRef="d${at}" camunda:resultVariable="result" camunda:mapDecisionResult="${mapping}"`;
  const file = dmn(...(earlier ? [earlier] : []), table(`d${at}`, policy, earlier));
  const values = () => Object.entries(COLUMNS).map(([type, { value }]) => [`${type}Input`, below(10) ? value() : null]);
  const variables = () => ({ ...Object.fromEntries(values()), limit: whole(), words: ["gold", ""] });
  const runs = some(INPUTS_PER_TABLE, INPUTS_PER_TABLE, variables);
  return { key: `d${at}`, policy, file, mapping, model: deciding(`d${at}`, attributes), runs };
}

function askCamunda(cases) {
  const driver = fileURLToPath(new URL("CamundaDecisions.java", import.meta.url));
  const args = ["-Duser.timezone=UTC", "-XX:TieredStopAtLevel=1", "-cp", process.env.CAMUNDA_CLASSPATH, driver];
  const input = JSON.stringify(cases, (name, value) => (["policy", "model"].includes(name) ? undefined : value));
  return JSON.parse(execFileSync("java", args, { input, maxBuffer: 1 << 28, stdio: "pipe" }));
}

journey(
  "decisions give what Camunda's give, for every hit policy that it has",
  async (server, context) => {
    const cases = Array.from({ length: Number(process.env.TABLES ?? 90) }, (_, at) => generate(at));
    const answers = askCamunda(cases);
    const { admin } = await server.tenant();
    const [differences, matched] = [[], new Set()];
    for (const { key, policy, file, model, runs } of cases) {
      await admin.deploy({ "a.dmn": file, "a.bpmn": model });
      for (const variables of runs) {
        const [expected, ours] = [answers.shift(), await start(admin, key, { variables })];
        const found = ours.waits[0].kind === "INCIDENT" ? "fails" : ours.variables.result;
        if (expected && expected !== "fails" && expected.length !== 0) matched.add(policy);
        try {
          assert.deepEqual(found, expected);
        } catch {
          differences.push({ file, variables, found, expected });
        }
      }
    }
    context.diagnostic(`${cases.length * INPUTS_PER_TABLE} runs, ${differences.length} differences`);
    assert.deepEqual(
      differences.slice(0, 3).map((it) => JSON.stringify(it)),
      [],
    );
    assert.deepEqual([...matched].sort(), POLICIES.toSorted());
  },
  { on: "sqlite", timeoutMs: 600_000 },
);
