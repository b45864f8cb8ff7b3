// A batch under way: paused, cancelled, killed, shared between nodes, and raced by the people whose instances it moves.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { batch, finished, startMany, startMigration } from "../harness/batches.mjs";
import { eventually, fails, journey } from "../harness/index.mjs";
import { act, all, count, line, look, taskIds } from "../harness/processes.mjs";

const INSTANCES = 600;
const step = (id, name) => ({ id, name, type: "userTask", candidateGroups: "desk" });
/** The script shows an instance that was moved twice or by halves, and takes long enough to be interrupted. */
const PLAN = { process: "rental", fromVersion: 1, toVersion: 2, script: "for spin in 0..3000 {} moves += 1" };

async function backlog(server) {
  const tenant = await server.tenant();
  const [{ admin }, ann] = [tenant, await tenant.user("ann", "desk")];
  await admin.deploy(line("rental", [step("check", "Old"), step("sign", "Old")]));
  const ids = await startMany(admin, "rental", INSTANCES, { moves: 0 });
  await admin.deploy(line("rental", [step("check", "New"), step("sign", "New")]));
  return { admin, ann, ids };
}

const onVersion = (admin, version) => count(admin, `process: "rental", version: ${version}`);
const past = (admin, id, changed) => eventually(async () => assert.ok((await batch(admin, id)).changed > changed));

/** The batch's count is that of the instances on the target, and just those have had the script run once. */
async function assertWhole(admin, id) {
  const { changed } = await batch(admin, id);
  const moved = await count(admin, `version: 2, process: "rental", variables: [{name: "moves", value: 1}]`);
  const unmoved = await count(admin, `version: 1, process: "rental", variables: [{name: "moves", value: 0}]`);
  assert.deepEqual([moved, unmoved], [changed, INSTANCES - changed]);
  return changed;
}

journey("a batch is paused, survives kills, and moves each instance once", async (server) => {
  const { admin } = await backlog(server);
  const { id } = await startMigration(admin, PLAN);
  await past(admin, id, 0);
  const paused = await act(admin, "pauseBatch", id, "status changed");
  await server.restart();
  await sleep(600);
  assert.deepEqual([paused.status, await assertWhole(admin, id)], ["PAUSED", paused.changed]);

  await act(admin, "resumeBatch", id);
  await past(admin, id, paused.changed);
  await server.restart();
  assert.equal((await batch(admin, id)).status, "RUNNING", "the kill came midway");
  await finished(admin, { id });
  assert.equal(await assertWhole(admin, id), INSTANCES);
  const results = await all(async (page) => (await batch(admin, id, `results(${page}`)).results, "instanceId", 250);
  assert.deepEqual([results.length, new Set(results.map(({ instanceId }) => instanceId)).size], [INSTANCES, INSTANCES]);
  const { nodes } = await admin.query(`{ auditLog(filter: {subject: "${id}"}) { nodes { action } } }`);
  assert.deepEqual(
    nodes.map(({ action }) => action),
    ["batch.ended", "batch.resumed", "batch.paused", "migration.started"],
  );
  await fails("CONFLICT", act(admin, "pauseBatch", id), /already ended/);
});

journey("a cancelled batch keeps what it did, and an instance that has left its step is left alone", async (server) => {
  const { admin, ann, ids } = await backlog(server);
  const first = await startMigration(admin, PLAN);
  await past(admin, first.id, 0);
  const cancelled = await act(admin, "cancelBatch", first.id, "status changed");
  await fails("CONFLICT", act(admin, "resumeBatch", first.id));

  const second = await startMigration(admin, { ...PLAN, steps: ["check"] });
  await act(admin, "pauseBatch", second.id);
  assert.deepEqual([cancelled.status, second.total], ["CANCELLED", INSTANCES - cancelled.changed]);
  const last = await look(admin, (await admin.query("{ instances(first: 1) { nodes { id } } }")).nodes[0].id);
  await ann.mutate("completeTask", { id: last.waits[0].id });
  await act(admin, "resumeBatch", second.id);
  const { groups } = await finished(admin, second);
  assert.deepEqual([groups[0].result.reason, groups[0].sampleIds], ["NOTHING_THERE", [last.id]]);
  assert.equal(await onVersion(admin, 2), ids.length - 1);
});

journey("people work on every instance while it is being moved, and nothing of either is lost", async (server) => {
  const { admin, ann } = await backlog(server);
  const elsewhere = ann.on(server.databaseUrl ? await server.secondNode() : server);
  const tasks = (await all((page) => ann.query(`{ tasks(filter: {inbox: true}, ${page} }`), "id", 1000)).map(
    ({ id }) => id,
  );
  const started = await startMigration(admin, PLAN);
  const work = async (client) => {
    while (tasks.length > 0) await client.mutate("completeTask", { id: tasks.shift() });
  };
  await Promise.all([ann, ann, elsewhere, elsewhere].map(work));
  await finished(admin, started);
  assert.equal(await assertWhole(admin, started.id), INSTANCES);
  const open = await all((page) => ann.query(`{ tasks(filter: {inbox: true}, ${page} }`), "elementId name", 1000);
  assert.deepEqual(open, Array(INSTANCES).fill({ elementId: "sign", name: "New" }));
});

async function twoNodes(server) {
  const { admin, ann, ids } = await backlog(server);
  const { id } = await startMigration(admin, PLAN);
  await past(admin, id, 0);
  await server.kill();
  const second = await server.secondNode();
  const rival = await startMigration(admin.on(second), PLAN);
  await server.start();
  const [one, other] = [await finished(admin, { id }), await finished(admin, rival)];
  assert.ok(rival.total > 0, "the kill came midway");
  assert.equal(one.changed + other.changed, INSTANCES);
  assert.equal(await count(admin, `variables: [{name: "moves", value: 1}]`), INSTANCES);
  assert.equal((await taskIds(ann, `instanceId: "${ids[0]}"`)).length, 1);
}
journey("two nodes work two batches over the same instances, and each instance is moved by one", twoNodes, {
  on: "postgres",
});

async function takingOver(server) {
  const { admin } = await backlog(server);
  const { id } = await startMigration(admin, PLAN);
  await past(admin, id, 0);
  await server.kill();
  const heir = admin.on(await server.secondNode());
  await finished(heir, { id });
  assert.equal(await assertWhole(heir, id), INSTANCES);
}
journey("another node finishes the batch of one that has died", takingOver, { on: "postgres" });
