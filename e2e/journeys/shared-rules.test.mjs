// Shared rules: called by name, kept by each version of a process, and bound by the caller's budget.

import assert from "node:assert/strict";
import { fails, journey } from "../harness/index.mjs";
import { line, look, start } from "../harness/processes.mjs";

const rate = (percent) => ({ "rate.rhai": `// The tax rate.\nfn rate() { ${percent} / 100 }` });
const GROSS = { "gross.rhai": "fn gross(net) { cents(net * (1 + rate())) }\nfn cents(amount) { round(amount, 2) }" };
const MODEL = line("invoice", [
  { id: "wait", type: "userTask", assignee: "boss" },
  { id: "rhai", type: "scriptTask", script: "total = gross(100)" },
  { id: "juel", type: "scriptTask", script: "${gross(10)}", resultVariable: "small" },
]);

async function finish(client, { id, waits }) {
  await client.mutate("completeTask", { id: waits[0].id });
  return (await look(client, id)).variables;
}

journey("a version of a process keeps the rules that it was deployed with", async (server) => {
  const { admin } = await server.tenant();
  await fails("INVALID_MODEL", admin.deploy(MODEL), /there is no function `gross`/);
  await admin.deploy({ ...MODEL, ...GROSS, ...rate(19) });
  const same = `\ufeff${rate(19)["rate.rhai"].replace("\n", "\r\n")}\r\n`;
  assert.equal((await admin.deploy({ ...MODEL, "rules/rate.rhai": same })).changed, false);
  assert.deepEqual((await admin.deploy(rate(7))).processes, []);
  const early = await start(admin, "invoice");
  const { bpmn, model } = await admin.query('{ process(key: "invoice") { bpmn model } }');
  assert.deepEqual((await admin.deploy(MODEL)).processes, [{ key: "invoice", version: 2 }]);
  await server.restart();
  assert.deepEqual(await finish(admin, early), { total: 119, small: 11.9 });
  assert.deepEqual(await finish(admin, await start(admin, "invoice")), { total: 107, small: 10.7 });

  for (const files of [{ "a.bpmn": bpmn }, { "a.json": model }]) {
    const elsewhere = (await server.tenant()).admin;
    await elsewhere.deploy(files);
    assert.equal((await finish(elsewhere, await start(elsewhere, "invoice"))).total, 119);
  }
  assert.deepEqual(
    (await admin.query("{ sharedRules { nodes { name parameters description versions { nodes { version } } } } }"))
      .nodes,
    [
      { name: "gross", parameters: ["net"], description: null, versions: { nodes: [{ version: 1 }] } },
      {
        name: "rate",
        parameters: [],
        description: "The tax rate.",
        versions: { nodes: [{ version: 2 }, { version: 1 }] },
      },
    ],
  );
  assert.deepEqual(await admin.query('{ checkScript(input: {source: "gross(1)", kind: SCRIPT}) { message } }'), []);
});

const calling = (script) => line("p", [{ id: "run", type: "scriptTask", script }]);

journey("a rule that cannot run is refused, and one that runs away is stopped", async (server) => {
  const { admin } = await server.tenant();
  await admin.deploy({ ...GROSS, ...rate(19) });
  for (const [files, message] of [
    [calling("gros(1)"), /did you mean `gross`/],
    [calling("gross(1, 2)"), /takes 1 argument/],
    [calling("cents(1)"), /no function `cents`/],
    [calling('eval("1")'), /no function `eval`/],
    [{ "a.rhai": "fn b() { 1 }" }, /as in `fn a\(amount\)/],
    [{ "a.rhai": "fn a() { amount }" }, /sees only its parameters/],
    [{ "a.rhai": "fn a() { 1 }\nx = 1" }, /a.rhai:2: .* holds only functions/],
    [{ "a.rhai": "fn a() { missing() }" }, /no function `missing`/],
    [{ "round.rhai": "fn round(x) { x }" }, /built-in function/],
  ]) {
    await fails("INVALID_MODEL", admin.deploy(files), message);
  }
  await admin.deploy({
    "ping.rhai": "fn ping(n) { pong(n + 1) }",
    "pong.rhai": "fn pong(n) { ping(n + 1) }",
    "busy.rhai": "fn busy() { let n = 0; while n < 10000 { n += 1 } n }",
  });
  for (const [script, message] of [
    ["ping(0)", /may call each other 8 deep/],
    ["for round in 0..100 { busy() }", /used up its 1000000 operations/],
    ['gross("ten")', /in the rule `gross`/],
  ]) {
    await admin.deploy(calling(script));
    const { id } = await start(admin, "p");
    const { nodes } = await admin.query("{ incidents { nodes { message instance { id } } } }");
    assert.match(nodes.find(({ instance }) => instance.id === id).message, message);
  }
});
