// Generated tables give the same results here and on Camunda 7. `CAMUNDA` is the command of a driver for that engine,
// which answers one JSON request on each line. `SEED` and `TABLES` choose other tables.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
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
  const tests = some(1, 2, COLUMNS[type].test).join(", ");
  return pick(["-", "", tests, tests, tests, `not(${tests})`, pick(["null", "not(null)"])]);
}

function table(id, policy, earlier) {
  const inputs = some(1, 3, () => pick(Object.keys(COLUMNS))).map((type) => [`${type}Input`, type]);
  if (earlier) inputs.push([earlier.outputs[0][0], "double"]);
  const others = policy.includes("/") ? [] : some(0, 1, () => [`${id}Text`, "string"]);
  const outputs = [[`${id}Number`, "double"], ...others];
  const rules = some(1, 5, () => [...inputs.map(([, type]) => cell(type)), ...outputs.map(([, type]) => RESULTS[type]())]);
  return { id, policy, inputs, outputs, rules, needs: earlier ? [earlier.id] : [] };
}

function generate(at) {
  const policy = POLICIES[at % POLICIES.length];
  const earlier = below(4) === 0 && table(`e${at}`, pick(["FIRST", "COLLECT/SUM"]));
  // Camunda leaves a count of nothing without a name.
  const mapping = policy === "COLLECT/COUNT" ? "singleEntry" : pick(MAPPINGS);
  const attributes = `camunda:decisionRef="d${at}" camunda:resultVariable="result" camunda:mapDecisionResult="${mapping}"`;
  const files = {
    [`d${at}.dmn`]: dmn(...(earlier ? [earlier] : []), table(`d${at}`, policy, earlier)),
    [`p${at}.bpmn`]: deciding(`p${at}`, attributes),
  };
  const values = () => Object.entries(COLUMNS).map(([type, { value }]) => [`${type}Input`, below(10) ? value() : null]);
  const variables = () => ({ ...Object.fromEntries(values()), limit: whole(), words: ["gold", ""] });
  return { key: `p${at}`, policy, files, runs: some(INPUTS_PER_TABLE, INPUTS_PER_TABLE, variables) };
}

journey(
  "decisions give what Camunda's give, for every hit policy that it has",
  async (server, context) => {
    const cases = Array.from({ length: Number(process.env.TABLES ?? 90) }, (_, at) => generate(at));
    const requests = cases.flatMap(({ key, files, runs }) => [
      { op: "deploy", files },
      ...runs.map((variables) => ({ op: "start", id: key, with: variables })),
    ]);
    const input = requests.map((request) => JSON.stringify(request)).join("\n");
    const options = { input, env: { ...process.env, TZ: "UTC" }, maxBuffer: 1 << 28, stdio: ["pipe", "pipe", "ignore"] };
    const answers = execSync(process.env.CAMUNDA, options).toString().trim().split("\n").map(JSON.parse);

    const { admin } = await server.tenant();
    const [differences, matched] = [[], new Set()];
    for (const { key, policy, files, runs } of cases) {
      assert.equal(answers.shift().error, undefined);
      await admin.deploy(files);
      for (const variables of runs) {
        const [answer, ours] = [answers.shift(), await start(admin, key, { variables })];
        const expected = answer.error ? "fails" : (answer.ok.variables.result ?? null);
        const found = ours.waits[0].kind === "INCIDENT" ? "fails" : ours.variables.result;
        if (expected && expected !== "fails" && expected.length !== 0) matched.add(policy);
        try {
          assert.deepEqual(found, expected);
        } catch {
          differences.push({ table: Object.values(files)[0], variables, found, expected, error: answer.error });
        }
      }
    }
    context.diagnostic(`${cases.length * INPUTS_PER_TABLE} runs, ${differences.length} differences`);
    assert.deepEqual(differences.slice(0, 3), []);
    assert.deepEqual([...matched].sort(), POLICIES.toSorted());
  },
  { on: "sqlite", timeoutMs: 600_000 },
);
