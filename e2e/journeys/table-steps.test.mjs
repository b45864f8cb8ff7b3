// Tables in processes: read and written by scripts, offered by forms, and rehearsed.

import assert from "node:assert/strict";
import { join } from "node:path";
import { folderWith } from "../harness/command-line.mjs";
import { fails, journey, stepwell } from "../harness/index.mjs";
import { line, look, start } from "../harness/processes.mjs";
import { BALANCES, SUPPLIERS, importRows, rowsOf, saveRow, tableFile } from "../harness/tables.mjs";

const scripted = (key, script) => line(key, [{ id: "run", type: "scriptTask", script }]);
const DRAW = `let left = table_row("balances", initiator).days;
  granted = left >= days;
  if granted { update_row("balances", initiator, #{ days: left - days }); }`;
const LEDGER = {
  key: "ledger",
  columns: [{ name: "request" }, { name: "employee" }, { name: "days", type: "number" }],
};
const RECORD = 'if granted { insert_row("ledger", #{ request: instance_id(), employee: initiator, days: days }); }';
const left = async (admin) => (await rowsOf(admin, "balances"))[0].days;

async function leave(server, days, script = DRAW) {
  const tenant = await server.tenant();
  await tenant.admin.deploy({ ...tableFile(BALANCES), ...tableFile(LEDGER), ...scripted("leave", script) });
  await saveRow(tenant.admin, "balances", { employee: "Boss", days });
  return tenant;
}

journey("requests that draw on one balance at once never overdraw it", async (server) => {
  const { admin } = await leave(server, 50, DRAW + RECORD);
  const nodes = [admin, admin.on(server.databaseUrl ? await server.secondNode() : server)];
  const requests = await Promise.all(
    Array.from({ length: 60 }, (_, at) => start(nodes[at % 2], "leave", { variables: { days: 2 } })),
  );
  assert.deepEqual(new Set(requests.map(({ status }) => status)), new Set(["COMPLETED"]));
  const granted = requests.filter(({ variables }) => variables.granted).map(({ id }) => id);
  assert.deepEqual([granted.length, await left(admin)], [25, 0]);
  assert.deepEqual(new Set((await rowsOf(admin, "ledger")).map((row) => row.request)), new Set(granted));
});

journey("no draw is lost while the table's columns change", async (server) => {
  const { admin } = await leave(server, 100, DRAW + RECORD);
  const other = admin.on(server.databaseUrl ? await server.secondNode() : server);
  const draw = async () => {
    for (let round = 0; round < 10; round++) await start(other, "leave", { variables: { days: 1 } });
  };
  const widened = (table) =>
    tableFile({ ...table, columns: [...table.columns, { name: "unit", required: true, default: "d" }] });
  await Promise.all([draw(), draw(), admin.deploy({ ...widened(BALANCES), ...widened(LEDGER) })]);
  assert.deepEqual(await rowsOf(admin, "balances"), [{ employee: "Boss", days: 80, unit: "d" }]);
  assert.deepEqual(
    (await rowsOf(admin, "ledger")).map((row) => row.unit),
    Array(20).fill("d"),
  );
});

journey("a script sees its own writes, and one that fails writes nothing", async (server) => {
  const script = `insert_row("ledger", #{ request: "a", employee: "ann lee", days: 1 });
    insert_row("ledger", #{ request: "b", employee: "ann lee", days: 2 });
    found = [table_rows("ledger", #{ employee: "Ann Lee" }).pluck("request"), delete_row("ledger", "a"), table_row("ledger", "a")];
    update_row("balances", "boss", #{ days: table_row("balances", "boss").days - days });`;
  const { admin } = await leave(server, 3, script);
  await saveRow(admin, "ledger", { request: "c", employee: "Ann Lee" });
  await saveRow(admin, "ledger", { request: "d", employee: "Ann Other" });
  const { id, waits } = await start(admin, "leave", { variables: { days: 4 } });
  const [{ message }] = (await admin.query("{ incidents { nodes { message } } }")).nodes;
  assert.match(message, /the table `balances`, column `days`: must be at least 0, and would be -1/);
  assert.equal((await rowsOf(admin, "ledger")).length, 2);

  await admin.mutate("retryIncident", { id: waits[0].id, variables: { days: 1 } });
  const { variables, history } = await look(admin, id, "history { nodes { kind detail value } }");
  assert.deepEqual([variables.found, await left(admin)], [[["a", "b", "c"], true, null], 2]);
  assert.deepEqual(
    history.nodes.find(({ kind }) => kind === "ROW_WRITTEN"),
    { kind: "ROW_WRITTEN", detail: "balances", value: { key: ["Boss"], values: { days: 2 } } },
  );
  await fails("CONFLICT", admin.mutate("deleteTable", { key: "ledger" }, ""), /`leave` uses this table/);
});

const scenarios = (scenario) => JSON.stringify({ people: { boss: ["admin"] }, scenarios: [scenario] });
const drawing = (key, days) => [
  { start: key, as: "boss", with: { days: 2 }, expect: { rows: { balances: [{ employee: "boss", days }] } } },
];
const rehearse = (client, scenario, resources) =>
  client.query("query($input: RehearseInput!) { rehearse(input: $input) { passed } }", {
    input: { scenarios: scenarios(scenario), resources },
  });

journey("rehearsals and previews read rows, and write none", async (server, context) => {
  const { admin } = await leave(server, 10);
  const given = { tables: { balances: [{ employee: "boss", days: 5 }] } };
  assert.equal((await rehearse(admin, { steps: drawing("leave", 8) })).passed, true);
  assert.equal((await rehearse(admin, { steps: drawing("leave", 10) })).passed, false);
  assert.equal((await rehearse(admin, { ...given, steps: drawing("leave", 3) })).passed, true);
  const preview = await admin.query(
    '{ previewRoute(input: {process: "leave", variables: {days: 2}}) { reachesTheEnd } }',
  );
  assert.deepEqual([preview.reachesTheEnd, await left(admin)], [true, 10]);

  const folder = folderWith(context, {
    ...tableFile(BALANCES),
    ...scripted("leave", "take(initiator, days)"),
    "take.rhai":
      'fn take(who, days) { update_row("balances", who, #{ days: table_row("balances", who).days - days }) }',
    "leave.scenarios.json": scenarios({ ...given, steps: drawing("leave", 3) }),
  });
  for (const command of ["check", "test"]) assert.equal(stepwell([command, folder]).status, 0, command);
  assert.match(stepwell(["check", join(folder, "leave.json")]).stdout, /there is no function `take`/);
});

const picker = (properties) => ({ type: "select", key: "supplier", properties: { table: "suppliers", ...properties } });
const ORDER = {
  components: [
    picker({ labelColumns: "name", fill: "account=iban, credit=limit, remark=note", where: "active=true" }),
    { type: "textfield", key: "account", readonly: true },
    { type: "number", key: "credit" },
    { type: "textfield", key: "remark" },
    { type: "number", key: "amount", validate: { max: "=credit" } },
    {
      type: "dynamiclist",
      path: "lines",
      defaultRepetitions: 0,
      components: [picker({ fill: "title=name" }), { type: "textfield", key: "title" }],
    },
  ],
};
const options = (client, input) =>
  client.query("query($input: FormOptionsInput!) { formOptions(input: $input) { value label fill } }", {
    input: { field: "supplier", ...input },
  });

journey("a form offers rows and fills fields, and the server checks both", async (server) => {
  const tenant = await server.tenant();
  const { admin } = tenant;
  const ordering = (form) =>
    line("order", [
      { id: "start", type: "startEvent", form: { id: "order", ...form }, hiddenFields: ["remark"] },
      { id: "check", type: "userTask", form: "order", assignee: "ann" },
      { id: "sign", type: "userTask", form: "order", assignee: "ann", readOnlyFields: ["supplier"] },
    ]);
  const [ann, bob] = [await tenant.user("ann"), await tenant.user("bob")];
  await admin.deploy({ ...tableFile(SUPPLIERS), ...ordering(ORDER) });
  await importRows(
    admin,
    "suppliers",
    "code,name,iban,limit,active,note\nS1,Acme,DE01,100,yes,pays late\nS2,Acme Old,DE02,5,no,\nS3,Bolt,,7,yes,",
  );
  const offered = (search) => options(bob, { process: "order", search });
  assert.deepEqual(await offered("ac"), [{ value: "S1", label: "Acme", fill: { account: "DE01", credit: 100 } }]);
  assert.deepEqual([(await offered("")).length, await offered("late"), await offered("de01")], [2, [], []]);
  assert.equal((await options(bob, { process: "order", field: "lines.supplier" })).length, 3);
  await fails("NOT_FOUND", rowsOf(bob, "suppliers"));

  for (const [variables, message] of [
    [{ supplier: "S9" }, /supplier: the text "S9" is not one of the options/],
    [{ supplier: "S2" }, /not one of the options/],
    [{ supplier: "S1", account: "MINE" }, /account: differs from the row/],
    [{ supplier: "S1", credit: 1000, amount: 500 }, /amount: must be at most 100/],
    [{ account: "MINE" }, /account: differs/],
    [{ lines: [{ supplier: "S1" }, { supplier: "S3", title: "Acme" }] }, /lines.1.title: differs/],
  ]) {
    await fails("INVALID_INPUT", start(bob, "order", { variables }), message);
  }
  const { id } = await start(bob, "order", { variables: { supplier: "s1", amount: 50, lines: [{ supplier: "S3" }] } });
  const first = {
    supplier: "S1",
    account: "DE01",
    credit: 100,
    remark: "pays late",
    amount: 50,
    lines: [{ supplier: "S3", title: "Bolt" }],
  };
  const { variables, waits } = await look(admin, id);
  assert.deepEqual(variables, first);
  assert.equal((await options(ann, { task: waits[0].id })).length, 2);
  await fails("FORBIDDEN", options(bob, { task: waits[0].id }));

  await admin.mutate("deleteTableRows", { table: "suppliers", keys: ["S1"] }, "");
  await ann.mutate("completeTask", { id: waits[0].id, variables: first });
  const signing = await look(admin, id);
  assert.deepEqual(signing.variables, first);
  await fails("NOT_FOUND", options(ann, { task: signing.waits[0].id }));
  const wrong = (properties) => admin.deploy(ordering({ components: [picker(properties), ORDER.components[3]] }));
  await fails("INVALID_MODEL", wrong({ labelColumns: "nam" }), /did you mean `name`/);
  await fails("INVALID_MODEL", wrong({ valueColumn: "name" }), /does not tell the rows apart/);
  await fails("INVALID_MODEL", wrong({ fill: "nothing=name" }), /must be a plain field beside it/);
});

journey("a column that a form fills from is renamed only together with the form", async (server) => {
  const { admin } = await server.tenant();
  const form = (column) => ({
    "f.form": { id: "f", components: [picker({ fill: `account=${column}` }), { type: "textfield", key: "account" }] },
  });
  const order = line("order", [{ id: "pick", type: "userTask", form: "f", assignee: "boss" }]);
  await admin.deploy({ ...tableFile(SUPPLIERS), ...form("iban"), ...order });
  await saveRow(admin, "suppliers", { code: "S1", name: "Acme", iban: "DE01" });
  const pick = ({ waits }) => admin.mutate("completeTask", { id: waits[0].id, variables: { supplier: "S1" } });
  const earlier = await start(admin, "order");

  const columns = SUPPLIERS.columns.map((it) => (it.name === "iban" ? { name: "bank", renamedFrom: "iban" } : it));
  const renamed = tableFile({ ...SUPPLIERS, columns });
  await fails("INVALID_MODEL", admin.deploy(renamed), /`supplier` in the form `f` of `order` would no longer fit/);
  await admin.deploy({ ...renamed, ...form("bank") });
  const later = await start(admin, "order");
  await pick(later);
  assert.equal((await look(admin, later.id)).variables.account, "DE01");
  await fails("CONFLICT", options(admin, { task: earlier.waits[0].id }), /no longer fits its table/);
  await fails("CONFLICT", pick(earlier), /no longer fits its table `suppliers`.*iban/);
});

journey("an approval is not taken back once a script has written a row because of it", async (server) => {
  const { admin } = await leave(server, 5);
  const task = (id) => ({ id, type: "userTask", assignee: "boss" });
  await admin.deploy(line("leave", [task("approve"), { id: "run", type: "scriptTask", script: DRAW }, task("file")]));
  const approved = async (days) => {
    const [{ id }] = (await start(admin, "leave", { variables: { days } })).waits;
    await admin.mutate("completeTask", { id });
    return { id };
  };
  await fails("CONFLICT", admin.mutate("takeBackTask", await approved(2)));
  await admin.mutate("takeBackTask", await approved(9));
  assert.equal(await left(admin), 3);
});

journey("a script that remembers what it drew draws once, however often it is returned past", async (server) => {
  const { admin } = await leave(server, 10);
  const script = `let balance = table_row("balances", initiator);
    update_row("balances", balance, #{ days: balance.days + (drawn ?? 0) - days });
    drawn = days;`;
  const task = (id) => ({ id, type: "userTask", assignee: "boss" });
  await admin.deploy(line("leave", [task("approve"), { id: "run", type: "scriptTask", script }, task("file")]));
  const { id } = await start(admin, "leave");
  const open = async () => (await look(admin, id)).waits[0].id;
  await admin.mutate("completeTask", { id: await open(), variables: { days: 4 } });
  assert.equal(await left(admin), 6);
  await admin.mutate("returnTask", { id: await open(), to: "approve" });
  await admin.mutate("completeTask", { id: await open(), variables: { days: 3 } });
  assert.equal(await left(admin), 7);
});

journey("a designer of one process reaches only the tables that name it", async (server) => {
  const tenant = await leave(server, 10);
  const { admin } = tenant;
  const designer = await tenant.user("di", "designers");
  await admin.query(
    'mutation { grantPermission(input: {role: "designers", permission: DESIGN, process: "p"}) { name } }',
  );
  const form = (components) => ({ "f.form": { id: "f", components } });
  await admin.deploy({
    "peek.rhai": 'fn peek() { table_rows("balances") }',
    ...form([]),
    ...line("p", [{ id: "ask", type: "userTask", form: "f" }]),
  });
  const ways = [
    form([picker({ table: "balances" })]),
    scripted("p", 'x = table_rows("balances")'),
    scripted("p", "${table_rows('balances')}"),
    scripted("p", "x = peek()"),
  ];
  for (const files of ways) await fails("FORBIDDEN", designer.deploy(files), /use the table `balances`/);
  await fails("INVALID_MODEL", designer.deploy(scripted("p", 'table_rows("bal" + "ances")')), /in plain text/);
  await fails("INVALID_MODEL", designer.deploy(scripted("p", '"balances".table_rows()')), /is not a method/);
  await fails("FORBIDDEN", designer.deploy(tableFile({ ...BALANCES, processes: ["p"] })), /may deploy a table/);
  const draft = [{ name: "p.json", content: JSON.stringify(scripted("p", DRAW)["p.json"]) }];
  await fails("FORBIDDEN", rehearse(designer, { steps: drawing("p", 8) }, draft), /may not read the table/);
  const name = "${table_rows('balances')}";
  await designer.deploy(line("p", [{ id: "ask", type: "userTask", form: "f", name, assignee: "di" }]));
  await start(designer, "p");
  assert.deepEqual((await designer.query("{ tasks(filter: {inbox: true}) { nodes { name } } }")).nodes, [{ name }]);

  await admin.deploy(tableFile({ ...BALANCES, processes: ["p"] }));
  for (const files of ways) await designer.deploy(files);
  assert.equal((await rehearse(designer, { steps: drawing("p", 8) }, draft)).passed, true);
});
