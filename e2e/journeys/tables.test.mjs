// Tables by themselves: their rules, searching, changing their columns, and who may do what.

import assert from "node:assert/strict";
import { fails, journey } from "../harness/index.mjs";
import { SUPPLIERS, importRows, rowsOf, saveRow, tableFile } from "../harness/tables.mjs";

const CSV = `code,name,iban,limit,note
S1,Acme Steel Works,DE01,100,7
S2,Northern Steel & Steelware,DE02,,12
S3,北京钢铁有限公司,,5,
S4,Internationalisation Ltd,,,`;

async function filled(server, settings = {}) {
  const tenant = await server.tenant();
  await tenant.admin.deploy(tableFile({ ...SUPPLIERS, ...settings }));
  await importRows(tenant.admin, "suppliers", CSV);
  return tenant;
}
const codes = async (client, search) => (await rowsOf(client, "suppliers", search)).map((row) => row.code).sort();

journey("rows keep to their columns' types, and to their keys", async (server) => {
  const { admin } = await filled(server);
  const save = (values, more) => saveRow(admin, "suppliers", values, more);
  const made = await save({ code: " S5 ", name: "New", limit: "12.50", since: "2030-01-31" });
  const values = { code: "S5", name: "New", iban: null, limit: 12.5, since: "2030-01-31", active: true, note: null };
  assert.deepEqual(made, { key: ["S5"], revision: 1, values });
  for (const [wrong, message] of [
    [{ code: "s1", name: "x" }, /values.code: another row has the key s1/],
    [{ code: "S6" }, /values.name: is required/],
    [{ code: "S6", name: "x", iban: "de01" }, /values.iban: another row has/],
    [{ code: "S6", name: "x", since: "31/01/2030" }, /values.since: expected a date/],
    [{ code: "S6", name: "x", limt: 1 }, /did you mean `limit`/],
    [{ code: "S\0", name: "x" }, /control character/],
  ]) {
    await fails("INVALID_INPUT", save(wrong), message);
  }
  await save({ name: "Newer" }, { key: "S5", revision: 1 });
  await fails("CONFLICT", save({ name: "Stale" }, { key: "S5", revision: 1 }), /has changed/);

  await save({ code: "S9" }, { key: ["s1"] });
  assert.deepEqual(await codes(admin, "acme"), ["S9"]);
  assert.equal(await admin.mutate("deleteTableRows", { table: "suppliers", keys: ["S9", "S1"] }, ""), 1);
  const rivals = await Promise.allSettled(["A", "B", "C", "D"].map((code) => save({ code, name: "x", iban: "DE01" })));
  assert.equal(rivals.filter(({ status }) => status === "fulfilled").length, 1);
  assert.equal((await admin.query('{ table(key: "suppliers") { rowCount } }')).rowCount, 5);
});

journey("a search finds each row once, by the beginnings of its words", async (server) => {
  const { admin } = await filled(server);
  const expected = {
    "": ["S1", "S2", "S3", "S4"],
    STE: ["S1", "S2"],
    "steel nor": ["S2"],
    s: ["S1", "S2", "S3", "S4"],
    钢铁: ["S3"],
    internationalisation: ["S4"],
    internationalization: [],
    teel: [],
    "%": ["S1", "S2", "S3", "S4"],
  };
  for (const [search, found] of Object.entries(expected)) assert.deepEqual(await codes(admin, search), found, search);
  await saveRow(admin, "suppliers", { name: "Acme Copper" }, { key: "S1" });
  assert.deepEqual([await codes(admin, "steel"), await codes(admin, "copper")], [["S2"], ["S1"]]);
});

journey("a filled table's columns change only if every row can follow", async (server) => {
  const { admin } = await filled(server);
  const change = (edit, settings) => {
    const columns = SUPPLIERS.columns.flatMap((column) => (column.name in edit ? edit[column.name] : column));
    return admin.deploy({ ...tableFile({ ...SUPPLIERS, columns, ...settings }), "one.rhai": "fn one() { 1 }" });
  };
  const before = await rowsOf(admin, "suppliers");
  for (const [edit, settings, message] of [
    [{ note: [] }, {}, /the row S1 .* note: is no longer a column, and has a value/],
    [{ name: { name: "name", type: "number" } }, {}, /expected a number, found the text "Acme Steel Works"/],
    [{ limit: { name: "limit", type: "number", min: 10 } }, {}, /the row S3 .* must be at least 10/],
    [{ since: { name: "country", required: true } }, {}, /country: is required/],
    [{ active: { name: "active", type: "boolean", unique: true } }, {}, /another row has the same value/],
    [{}, { keyColumns: ["active"] }, /would have the same key/],
    [{}, { keyColumns: ["cod"] }, /did you mean `code`/],
  ]) {
    await fails("INVALID_MODEL", change(edit, settings), message);
  }
  assert.deepEqual(await rowsOf(admin, "suppliers"), before);
  assert.equal(await admin.query('{ sharedRule(name: "one") { name } }'), null);

  const edit = {
    name: { name: "title", renamedFrom: "name" },
    note: { name: "note", type: "number" },
    since: { name: "country", required: true, default: "DE" },
    iban: [],
  };
  const settings = { keyColumns: ["country", "code"], droppedColumns: ["iban"] };
  assert.equal((await change(edit, settings)).changed, true);
  assert.equal((await change(edit, settings)).changed, false);
  const row = { code: "S1", title: "Acme Steel Works", limit: 100, country: "DE", active: true, note: 7 };
  assert.deepEqual([await rowsOf(admin, "suppliers", "acme"), await codes(admin, "de01")], [[row], []]);
  assert.deepEqual((await saveRow(admin, "suppliers", { note: 8 }, { key: ["de", "s1"] })).key, ["DE", "S1"]);
  assert.deepEqual(await admin.query('{ table(key: "suppliers") { version rowCount } }'), { version: 2, rowCount: 4 });

  await admin.mutate("deleteTable", { key: "suppliers" }, "");
  await admin.deploy(tableFile(SUPPLIERS));
  assert.deepEqual(await rowsOf(admin, "suppliers"), []);
});

journey("a table is read and changed by the roles that it names", async (server) => {
  const tenant = await filled(server, { readers: ["sales"], editors: ["buyers"] });
  const [reader, editor, other] = [
    await tenant.user("re", "sales"),
    await tenant.user("ed", "buyers"),
    await tenant.user("ot"),
  ];
  const status = async ({ token }) =>
    (
      await fetch(`${server.url}/tables/suppliers/rows.csv`, {
        headers: token ? { authorization: `Bearer ${token}` } : {},
      })
    ).status;
  assert.deepEqual(await Promise.all([reader, other, server.anonymous].map(status)), [200, 404, 401]);
  assert.equal((await codes(reader)).length, 4);
  await fails("FORBIDDEN", saveRow(reader, "suppliers", { note: "x" }, { key: "S1" }));
  await fails("NOT_FOUND", codes(other));
  await saveRow(editor, "suppliers", { note: "x" }, { key: "S1" });
  await fails("FORBIDDEN", editor.deploy(tableFile(SUPPLIERS)));
  const { nodes } = await tenant.admin.query(
    '{ auditLog(filter: {subject: "suppliers"}) { nodes { action detail } } }',
  );
  assert.deepEqual(
    nodes.map(({ action }) => action),
    ["row.updated", "table.exported", "table.imported", "table.deployed"],
  );
  assert.deepEqual(nodes[0].detail, { key: ["S1"], columns: ["note"] });
});
