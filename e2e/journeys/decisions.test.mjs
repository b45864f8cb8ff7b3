// Decisions: deployed beside processes, versioned like them, and made by steps and scripts.

import assert from "node:assert/strict";
import { deciding, dmn } from "../harness/decisions.mjs";
import { fails, journey } from "../harness/index.mjs";
import { line, look, start } from "../harness/processes.mjs";

const approvers = (limit, policy = "UNIQUE") =>
  dmn({
    id: "approver",
    policy,
    inputs: [["amount", "double"]],
    outputs: [["role", "string"]],
    rules: [
      [`<= ${limit}`, '"manager"'],
      ["> 1000", '"finance"'],
    ],
  });
const step = (key, more) => ({
  [`${key}.bpmn`]: deciding(key, `camunda:decisionRef="approver" camunda:resultVariable="who" ${more}`),
});
const SINGLE = 'camunda:mapDecisionResult="singleEntry"';
const who = async (client, key, amount) => (await start(client, key, { variables: { amount } })).variables.who;

journey("a step takes the version that it is bound to, and history shows which rules fired", async (server) => {
  const { admin } = await server.tenant();
  const models = {
    ...step("latest", SINGLE),
    ...step("pinned", `${SINGLE} camunda:decisionRefBinding="deployment"`),
    ...step("second", `${SINGLE} camunda:decisionRefBinding="version" camunda:decisionRefVersion="2"`),
    ...step("list", ""),
  };
  assert.deepEqual((await admin.deploy({ ...models, "a.dmn": approvers(1000) })).findings, []);
  assert.equal((await admin.deploy({ "a.dmn": `\uFEFF${approvers(1000).replaceAll("\n", "\r\n")}` })).changed, false);
  assert.deepEqual(await who(admin, "list", 2000), [{ role: "finance" }]);
  const early = await start(admin, "second", { variables: { amount: 700 } });
  assert.equal(early.waits[0].kind, "INCIDENT");

  const { findings } = await admin.deploy({ "a.dmn": approvers(500) });
  assert.deepEqual(
    findings.map(({ code, message }) => [code, message]),
    [["RULE_GAP", "in `approver`, no rule matches when amount = 501"]],
  );
  await server.restart();
  assert.deepEqual([await who(admin, "latest", 700), await who(admin, "pinned", 700)], [null, "manager"]);
  await admin.mutate("retryIncident", { id: early.waits[0].id, variables: { amount: 5000 } });
  const { history, variables } = await look(admin, early.id, "history { nodes { kind detail value } }");
  assert.equal(variables.who, "finance");
  assert.deepEqual(
    history.nodes.find(({ kind }) => kind === "DECISION_MADE"),
    {
      kind: "DECISION_MADE",
      detail: "approver",
      value: { version: 2, rules: [{ decision: "approver", row: 2, id: "approver_rule2" }] },
    },
  );
  const listed = await admin.query("{ decisions { nodes { key inputs outputs versions { nodes { version } } } } }");
  const versions = { nodes: [{ version: 2 }, { version: 1 }] };
  assert.deepEqual(listed.nodes, [{ key: "approver", inputs: ["amount"], outputs: ["role"], versions }]);

  await admin.deploy({ ...models, "a.dmn": approvers(100) });
  assert.equal(await who(admin, "pinned", 300), null);
});

journey("scripts, Camunda's mappings and Flowable's tasks all get a decision's results", async (server) => {
  const { admin } = await server.tenant();
  const mapped = `<camunda:inputOutput>
    <camunda:outputParameter name="who">\${decisionResult.getSingleEntry()}</camunda:outputParameter></camunda:inputOutput>`;
  const field = (name, value) => `<flowable:field name="${name}" stringValue="${value}"/>`;
  const script = 'amount = amount * 10; who = [decide("approver"), decide("approver", #{amount: 1})]';
  const { findings } = await admin.deploy({
    "mapped.bpmn": deciding("mapped", 'camunda:decisionRef="approver"', mapped),
    "flowable.bpmn": deciding("flowable", 'flowable:type="dmn"', field("decisionTableReferenceKey", "approver")),
    ...line("scripted", [{ id: "ask", type: "scriptTask", script }]),
  });
  assert.deepEqual(new Set(findings.map(({ code }) => code)), new Set(["UNKNOWN_DECISION"]));
  await admin.deploy({ "a.dmn": approvers(1000) });
  assert.deepEqual((await start(admin, "mapped", { variables: { amount: 5 } })).variables, {
    amount: 5,
    who: "manager",
  });
  assert.equal((await start(admin, "flowable", { variables: { amount: 5 } })).variables.role, "manager");
  assert.deepEqual(await who(admin, "scripted", 500), ["finance", "manager"]);

  const scenario = { name: "a", steps: [{ start: "scripted", with: { amount: 1 }, expect: { status: "COMPLETED" } }] };
  const input = { scenarios: JSON.stringify({ scenarios: [scenario] }) };
  const rehearse = "query($input: RehearseInput!) { rehearse(input: $input) { passed } }";
  assert.deepEqual(await admin.query(rehearse, { input }), { passed: true });
});

journey("a table that breaks its hit policy is warned of, and raises an incident that says why", async (server) => {
  const tenant = await server.tenant();
  const { admin } = tenant;
  const { findings } = await admin.deploy({ ...step("p", SINGLE), "a.dmn": approvers(2000) });
  assert.deepEqual([findings[0].code, findings[0].line], ["RULES_OVERLAP", 7]);
  await who(admin, "p", 1500);
  const [{ message }] = (await admin.query("{ incidents { nodes { message } } }")).nodes;
  assert.match(message, /`approver`, rules 1 and 2 all match, but the hit policy UNIQUE/);

  const evaluate = (input) =>
    admin.query("query($input: EvaluateDecisionInput!) { evaluateDecision(input: $input) { value rules { row } } }", {
      input: { key: "approver", variables: { amount: 1500 }, ...input },
    });
  await fails("INVALID_INPUT", evaluate({}), /all match/);
  const resources = [{ name: "a.dmn", content: approvers(2000, "COLLECT") }];
  assert.deepEqual(await evaluate({ resources }), { value: ["manager", "finance"], rules: [{ row: 1 }, { row: 2 }] });

  const designer = await tenant.user("di", "designers");
  await admin.query(
    'mutation { grantPermission(input: {role: "designers", permission: DESIGN, process: "p"}) { name } }',
  );
  await fails("FORBIDDEN", designer.deploy({ "a.dmn": approvers(1) }), /may deploy a decision/);
});
