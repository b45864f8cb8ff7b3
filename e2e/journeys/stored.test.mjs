// The databases and the archive that each release has left in e2e/stored: this build must open them, and finish their instances.
//
// Nothing here may depend on how long ago they were made.

import assert from "node:assert/strict";
import { test } from "node:test";
import { batch, finished } from "../harness/batches.mjs";
import { Client, Server, createDatabase, eventually } from "../harness/index.mjs";
import { act, count, look, start, taskIds } from "../harness/processes.mjs";
import { isSigned } from "../harness/receiver.mjs";
import { rowsOf } from "../harness/tables.mjs";
import { webServer } from "../harness/web-server.mjs";
import { ENVIRONMENT, PASSWORD, PEER_PORT, RELEASES, bringIn, putBack } from "../stored/keeping.mjs";

const FAULTS = /.*(panicked|internal error).*/g;

/** Gives the variables that it ended with. */
async function completed(admin, id) {
  await eventually(async () => assert.equal((await look(admin, id)).status, "COMPLETED"));
  return (await look(admin, id)).variables;
}

async function completeAll(client, input) {
  for (const id of await taskIds(client)) await client.mutate("completeTask", { id, ...input });
}

async function finishApprovals({ admin, ann, bob, cy, di }, ids) {
  const { number, history } = await look(ann, ids.voted, "number history(first: 100) { nodes { value } }");
  assert.equal(number, "L-0001");
  assert.ok(history.nodes.some(({ value }) => value === "Enjoy it"));
  const headers = { authorization: `Bearer ${ann.token}` };
  const proof = await fetch(`${ann.server.url}/files/${ids.file}?instance=${ids.voted}`, { headers });
  assert.equal(await proof.text(), "the proof");
  assert.deepEqual(await taskIds(cy), [], "one has voted");

  const [id] = await taskIds(ann);
  const { draft } = await ann.query(`{ task(id: "${id}") { draft { variables } } }`);
  await ann.mutate("completeTask", { id, variables: draft.variables });
  await bob.mutate("completeTask", { id: (await look(admin, ids.returned)).waits[0].id });
  for (const voter of [cy, di]) await completeAll(voter, { outcome: "approved" });
  assert.equal((await completed(admin, ids.voted)).from, "2027-03-28");
  await completed(admin, ids.returned);
  assert.deepEqual(await rowsOf(admin, "balances"), [{ employee: "ann", days: 17.5 }]);
}

async function finishEvents({ admin }, ids) {
  assert.equal((await start(admin, "events", { idempotencyKey: "once" })).id, ids.events);
  const { waits } = await look(admin, ids.events);
  assert.deepEqual(
    waits.map(({ kind }) => kind),
    ["TIMER", "MESSAGE", "SIGNAL", "CONDITION", "JOIN"],
  );
  await act(admin, "fireTimer", waits[0].id);
  await admin.mutate("publishMessage", { name: "paid", businessKey: "e-1" });
  await admin.mutate("broadcastSignal", { name: "opened" });
  await admin.mutate("setVariables", { instanceId: ids.events, variables: { isReady: true } });
  await completed(admin, ids.events);
  await completed(admin, ids.pause);
}

/** The job of a worker who never answered comes round again. */
async function finishJobs({ admin, worker }, ids) {
  await eventually(async () => {
    const wanted = { topics: ["bank", "survey"], worker: "new", limit: 50 };
    for (const { lease, job } of await worker.mutate("leaseJobs", wanted, "lease job { id }")) {
      await worker.mutate("completeJob", { id: job.id, lease, variables: { result: "after" } });
    }
    assert.equal((await look(admin, ids.survey)).status, "COMPLETED");
  });
  assert.deepEqual((await completed(admin, ids.survey)).results, ["before", "before", ...Array(18).fill("after")]);
  assert.deepEqual(await completed(admin, ids.trip), { booked: false, result: "after" });
}

async function finishWhatIsHeld({ admin, bob }, ids) {
  await admin.mutate("retryIncident", { id: (await look(admin, ids.split)).waits[0].id, variables: { parts: 3 } });
  assert.deepEqual([(await completed(admin, ids.split)).share, (await completed(admin, ids.ended)).share], [2, 3]);
  const paused = await batch(admin, ids.batch);
  assert.equal(paused.status, "PAUSED");
  await act(admin, "resumeBatch", ids.batch);
  assert.equal((await finished(admin, paused)).changed, paused.total);
  await act(admin, "resumeInstance", ids.report);
  await completeAll(bob);
  assert.deepEqual(await completed(admin, ids.report), { text: "ü".repeat(5000), size: 5000, price: 0.1, total: 0.3 });
  const { nodes } = await admin.query('{ instances(filter: {process: "rental", version: 2}) { nodes { variables } } }');
  assert.deepEqual(nodes, Array(paused.total).fill({ variables: { moves: 1 } }));
}

async function hearFrom({ admin }, peer, { ids, webhookSecret }) {
  assert.deepEqual((await completed(admin, ids.order)).answer, { number: 7 });
  const { headers } = peer.seen.find(({ url }) => url === "/orders");
  assert.deepEqual([headers.authorization, headers["x-key"]], ["Bearer the token", "the key"]);
  const tellsOfTheVote = (request) => request.body.includes(ids.voted) && isSigned(request, webhookSecret);
  await eventually(async () => assert.ok(peer.seen.some(tellsOfTheVote)));
}

assert.ok(RELEASES.length > 0);
for (const [release, database] of RELEASES.flatMap((release) =>
  ["sqlite", "postgres", "archive"].map((it) => [release, it]),
)) {
  test(`what ${release} left in mid-flight is finished [${database}]`, { timeout: 120_000 }, async (context) => {
    const peer = await eventually(() => webServer(context, () => ({ body: { number: 7 } }), PEER_PORT));
    const databaseUrl = database === "postgres" ? await createDatabase() : undefined;
    const server = new Server(context, { databaseUrl, env: ENVIRONMENT });
    context.after(() => server.output.match(FAULTS)?.forEach((line) => context.diagnostic(line)));
    const notes = database === "archive" ? await bringIn(release, server) : putBack(release, server);
    if (database !== "archive") await server.start();
    const signIn = (username) => server.anonymous.signIn("acme", username, PASSWORD);
    const [admin, ann, bob, cy, di] = await Promise.all(["boss", "ann", "bob", "cy", "di"].map(signIn));
    const people = { admin, ann, bob, cy, di, worker: new Client(server, notes.apiKey) };

    for (const finish of [finishApprovals, finishEvents, finishJobs, finishWhatIsHeld]) await finish(people, notes.ids);
    await hearFrom(people, peer, notes);
    assert.deepEqual([await count(admin, "status: RUNNING"), await count(admin, "status: SUSPENDED")], [0, 0]);
    await eventually(async () =>
      assert.deepEqual((await admin.query("{ doctor { symptoms { kind } } }")).symptoms, []),
    );
    assert.equal((await start(ann, "leave", { variables: { days: 1 } })).status, "RUNNING");
    assert.equal(server.output.match(FAULTS), null);
  });
}
