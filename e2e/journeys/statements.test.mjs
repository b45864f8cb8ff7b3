// What each command costs the database. A change in these numbers is a change in speed or in storage.

import assert from "node:assert/strict";
import { columns, stored } from "../harness/dump.mjs";
import { journey } from "../harness/index.mjs";
import { plant } from "../harness/planting.mjs";
import { line, start } from "../harness/processes.mjs";
import { Meter, TRACED } from "../harness/statements.mjs";

/** Workers write these in their own time. */
const DERIVED = /\b(tallies|usage|checkups|digests|digest_columns)\b|DELETE FROM .?tally_log/;
const WRITING = /^(WITH .*)?(INSERT|UPDATE|DELETE)\b/;
const VERBS = ["INSERT", "UPDATE", "DELETE"];

const task = (id, more) => ({ id, type: "userTask", candidateGroups: "desk", ...more });
const steps = (length) => Array.from({ length }, (_, at) => ({ id: `step${at}`, type: "task" }));
const MODELS = {
  ...line("approval", [task("first"), task("second")]),
  ...line("chain", steps(100)),
  ...line("loop", [task("item", { multiInstance: { count: "items" } })]),
};

/** Has the database itself note each row that is written. Gives a function that counts those since its last call. */
async function watchRows(server) {
  const tables = [...(await columns(server)).keys()].filter((table) => !DERIVED.test(table));
  const onSqlite = (table, verb) =>
    `CREATE TRIGGER ${table}_${verb} AFTER ${verb} ON ${table} BEGIN INSERT INTO written VALUES ('${verb} ${table}'); END`;
  const triggers = server.databaseUrl
    ? [
        `CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
         AS $$ BEGIN INSERT INTO written VALUES (TG_OP || ' ' || TG_TABLE_NAME); RETURN NULL; END $$`,
        ...tables.map(
          (table) => `CREATE TRIGGER note AFTER ${VERBS.join(" OR ")} ON ${table} FOR EACH ROW EXECUTE FUNCTION note()`,
        ),
      ]
    : tables.flatMap((table) => VERBS.map((verb) => onSqlite(table, verb)));
  await plant(server, ["BEGIN", "CREATE TABLE written (what TEXT)", ...triggers, "COMMIT"].join("; "));
  return async () => {
    const counts = {};
    for (const row of await stored(server, "DELETE FROM written RETURNING what")) {
      if (!/^DELETE (tally_log|\d+)$/.test(row)) counts[row] = (counts[row] ?? 0) + 1;
    }
    return counts;
  };
}

journey(
  "a command reads nothing, and writes its few rows at once",
  async (server) => {
    const [meter, tenant] = [new Meter(server), await server.tenant()];
    const [{ admin }, clerk] = [tenant, await tenant.user("clerk", "desk", "other")];
    await admin.deploy(MODELS);
    const rowsWritten = await watchRows(server);

    async function cost(client, query, input) {
      await rowsWritten();
      const { answer, own, beside } = await meter.request(client, query, { input });
      assert.equal(answer.errors, undefined);
      const rows = await rowsWritten();
      const writes = beside.filter(({ sql }) => WRITING.test(sql) && !DERIVED.test(sql)).length;
      const most = server.databaseUrl ? 1 : Object.values(rows).reduce((sum, count) => sum + count, 0);
      assert.ok(writes >= 1 && writes <= most, `${writes} statements for ${JSON.stringify(rows)}`);
      return { next: JSON.stringify(answer).match(/"id":"(.*?)"/)?.[1], cost: { reads: own.length, ...rows } };
    }
    const NEXT = "waits(first: 1) { nodes { id } }";
    const begin = (process, variables) =>
      cost(admin, `mutation($input: StartInstanceInput!) { startInstance(input: $input) { ${NEXT} } }`, {
        process,
        variables,
      });
    const complete = (id, select = `instance { ${NEXT} }`) =>
      cost(clerk, `mutation($input: CompleteTaskInput!) { completeTask(input: $input) { ${select} } }`, { id });

    // Fills the caches of people and models.
    await clerk.mutate("completeTask", { id: (await start(admin, "approval")).waits[0].id });
    await start(admin, "chain");

    const ALWAYS = { reads: 0, "INSERT history": 1, "INSERT tally_log": 1 };
    const OPENING = { "INSERT tasks": 1, "INSERT inbox": 1, "INSERT readers": 1 };
    const CLOSING = { "UPDATE instances": 1, "UPDATE tasks": 1, "DELETE inbox": 1, "INSERT readers": 1 };
    const started = await begin("approval", { amount: 1, reason: "a-private-word" });
    assert.deepEqual(started.cost, { ...ALWAYS, ...OPENING, "INSERT instances": 1, "INSERT readers": 2 });
    const first = await complete(started.next);
    assert.deepEqual(first.cost, { ...ALWAYS, ...CLOSING, ...OPENING, "INSERT readers": 2 });
    assert.deepEqual((await complete(first.next)).cost, { ...ALWAYS, ...CLOSING });

    assert.deepEqual((await begin("chain")).cost, { ...ALWAYS, "INSERT instances": 1, "INSERT readers": 1 });

    const besideLargeValue = await complete((await begin("approval", { large: "x".repeat(100_000) })).next);
    assert.deepEqual(besideLargeValue.cost, first.cost);

    const itemOf = async (items) =>
      (await complete((await start(admin, "loop", { variables: { items } })).waits[0].id, "id")).cost;
    assert.deepEqual(await itemOf(200), await itemOf(20));

    const inbox = await meter.request(
      clerk,
      "{ tasks(filter: {inbox: true}, first: 20) { nodes { id name elementId } } }",
    );
    assert.deepEqual([inbox.answer.data.tasks.nodes.length, inbox.own.length], [20, 1]);

    const { own } = await meter.request(
      admin,
      '{ instances(filter: {businessKey: "a-private-word"}) { nodes { id } } }',
    );
    assert.match(own[0].sql, /business_key/);
    assert.doesNotMatch(JSON.stringify(own), /private/);
  },
  { env: TRACED },
);
