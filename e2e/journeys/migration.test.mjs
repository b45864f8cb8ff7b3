// Moving instances to another version through the API: the preview, the choice, what is kept, and the way back.

import assert from "node:assert/strict";
import { GROUPS, RESULT, finished, previewMigration, retireVersion, startMigration } from "../harness/batches.mjs";
import { ALLOW_LOOPBACK, eventually, fails, journey } from "../harness/index.mjs";
import { act, all, count, line, look, start, taskIds } from "../harness/processes.mjs";
import { Receiver } from "../harness/receiver.mjs";

const step = (id, more) => ({ id, type: "userTask", candidateGroups: "desk", ...more });
const FORWARD = { process: "rental", fromVersion: 1, toVersion: 2 };
const versionOf = async (client, id) => (await look(client, id, "process { version }")).process.version;
const migrate = async (client, input, select) => finished(client, await startMigration(client, input), select);
const summary = ({ groups }) => groups.map(({ count, result }) => [count, result.reason ?? result.waitsAt.join()]);

/** Version 2 renames `check`, and adds `supervise` before `sign`. Three instances wait at `check`, and two at `sign`. */
async function rentals(server) {
  const tenant = await server.tenant();
  const [{ admin }, ann] = [tenant, await tenant.user("ann", "desk")];
  await admin.deploy(line("rental", [step("check", { name: "Check" }), step("sign")]));
  const instances = [];
  for (const amount of [1, 2, 3, 4, 5]) instances.push(await start(admin, "rental", { variables: { amount } }));
  for (const { waits } of instances.slice(3)) await ann.mutate("completeTask", { id: waits[0].id });
  await admin.deploy(line("rental", [step("review", { name: "Check" }), step("supervise"), step("sign")]));
  return {
    tenant,
    admin,
    ann,
    ids: instances.map(({ id }) => id),
    plan: { ...FORWARD, mappings: [{ from: "check", to: "review" }] },
  };
}

journey("a migration does what its preview said, and its reverse plan undoes it", async (server) => {
  const { admin, ann, ids, plan } = await rentals(server);
  const { differences, renames } = await admin.query(
    `{ compareVersions(process: "rental", fromVersion: 1, toVersion: 2) { differences { kind subject id } renames { from to } } }`,
  );
  assert.deepEqual(renames, plan.mappings);
  assert.ok(differences.some(({ kind, id }) => kind === "ADDED" && id === "supervise"));

  const history = "history(first: 100) { nodes { kind detail actor { username } } }";
  const [before, tasks] = [await look(admin, ids[0], history), await taskIds(ann)];
  const unmapped = await previewMigration(admin, FORWARD);
  assert.deepEqual([unmapped.migratable, unmapped.blocked], [2, 3]);
  assert.deepEqual(summary(unmapped), [
    [3, "UNMAPPED"],
    [2, "sign"],
  ]);
  assert.deepEqual(unmapped.groups[0].sampleIds, ids.slice(0, 3));
  const previewed = (only) =>
    all(async (page) => (await previewMigration(admin, FORWARD, `results(${only}, ${page}`)).results, "instanceId", 2);
  assert.deepEqual(
    await previewed(`group: "${unmapped.groups[1].id}"`),
    ids.slice(3).map((instanceId) => ({ instanceId })),
  );
  assert.equal((await previewed("blocked: true")).length, 3);
  assert.deepEqual(summary(await previewMigration(admin, { ...plan, pastNewSteps: "STAY" })), [
    [2, "PAST_NEW_STEP"],
    [3, "review"],
  ]);
  const preview = await previewMigration(admin, plan);
  assert.deepEqual(preview.groups[1].result.notes, [{ kind: "SKIPS_NEW_STEP", elementId: "supervise" }]);
  assert.deepEqual(await look(admin, ids[0], history), before);

  const done = await migrate(admin, plan, "reversePlan startedBy { username }");
  assert.deepEqual([done.total, done.changed, done.groups, done.startedBy.username], [5, 5, preview.groups, "boss"]);
  assert.deepEqual(await taskIds(ann), tasks);
  const after = await look(admin, ids[0], history);
  const move = after.history.nodes.find(({ kind }) => kind === "INSTANCE_MIGRATED");
  assert.deepEqual([after.at, move.detail, move.actor.username], [["review"], "1 → 2", "boss"]);
  const { nodes } = await admin.query(
    `{ migrations(process: "rental") { nodes { __typename id status migrated toVersion } } }`,
  );
  assert.deepEqual(nodes, [{ __typename: "Migration", id: done.id, status: "FINISHED", migrated: 5, toVersion: 2 }]);

  const newer = await start(admin, "rental");
  assert.equal((await migrate(admin, done.reversePlan)).changed, 5);
  assert.deepEqual([(await look(admin, ids[0])).at, await versionOf(admin, newer.id)], [["check"], 2]);

  const sent = await migrate(admin, { ...plan, pastNewSteps: "SEND_THROUGH" });
  assert.deepEqual(summary(sent), [
    [3, "review"],
    [2, "supervise"],
  ]);
  for (let open; (open = await taskIds(ann)).length > 0;)
    for (const id of open) await ann.mutate("completeTask", { id });
  assert.equal(await count(admin, "status: COMPLETED"), 6);
});

journey("instances are chosen by id, step and filter, and each gets its own reason", async (server) => {
  const { tenant, admin, ids, plan } = await rentals(server);
  await act(admin, "suspendInstance", ids[1]);
  await admin.mutate("cancelInstance", { id: ids[2] });
  const chosen = async (choice) => {
    const { results } = await previewMigration(admin, { ...plan, ...choice }, "results { nodes { instanceId } }");
    return results.nodes.map(({ instanceId }) => ids.indexOf(instanceId)).sort();
  };
  const large = { variables: [{ name: "amount", comparison: "AT_LEAST", value: 2 }] };
  assert.deepEqual(await chosen({}), [0, 1, 3, 4]);
  assert.deepEqual(await chosen({ steps: ["check"] }), [0, 1]);
  assert.deepEqual(await chosen({ filter: large }), [1, 3, 4]);
  assert.deepEqual(await chosen({ filter: large, steps: ["sign"], instanceIds: [ids[0], ids[4]] }), [4]);
  assert.deepEqual(await chosen({ instanceIds: [] }), []);
  assert.deepEqual(summary(await previewMigration(admin, { ...plan, instanceIds: [ids[2], ids[2]] })), [[1, "ENDED"]]);
  await fails("NOT_FOUND", chosen({ instanceIds: ["nonsense"] }), /nonsense/);
  await fails("NOT_FOUND", chosen({ toVersion: 7 }), /no version 7/);
  await fails("NOT_FOUND", chosen({ process: "RENTAL" }), /No process `RENTAL` is deployed/);
  await fails("INVALID_INPUT", chosen({ filter: { process: "other" } }));
  await fails("INVALID_INPUT", chosen({ steps: ["chek"] }), /chek/);
  await fails("INVALID_INPUT", chosen({ mappings: [{ from: "check", to: "reviw" }] }), /review/);
  await fails("INVALID_INPUT", chosen({ mappings: ["review", "sign"].map((to) => ({ from: "check", to })) }));

  const key = await tenant.key({ name: "release", scopes: ["MIGRATE"], processes: ["rental"] });
  const script = "if amount > 3 { throw `too much: ${amount}` } cents = amount * 100";
  const done = await migrate(
    key,
    { ...plan, script, unset: ["amount"] },
    `results(blocked: true) { nodes { instance { id } ${RESULT} } }`,
  );
  assert.deepEqual(summary(done), [
    [2, "SCRIPT_FAILED"],
    [2, "review"],
  ]);
  assert.deepEqual(
    done.results.nodes.map(({ instance, result }) => [instance.id, /too much: (\d)/.exec(result.message)[1]]),
    [
      [ids[3], "4"],
      [ids[4], "5"],
    ],
  );
  const suspended = await look(admin, ids[1], "history { nodes { kind apiKey { name } } }");
  assert.deepEqual([suspended.status, suspended.variables], ["SUSPENDED", { cents: 200 }]);
  assert.equal(suspended.history.nodes.find(({ kind }) => kind === "INSTANCE_MIGRATED").apiKey.name, "release");
  assert.deepEqual([(await look(admin, ids[3])).variables, await versionOf(admin, ids[3])], [{ amount: 4 }, 1]);
});

journey("drafts, files, claims and readers survive, and the form comes from the target", async (server) => {
  const tenant = await server.tenant();
  const [ann, bob] = await Promise.all([tenant.user("ann"), tenant.user("bob", "desk")]);
  const bill = { type: "filepicker", key: "bill" };
  const model = (...fields) =>
    line("rental", [
      { id: "start", type: "startEvent", form: { components: [bill] } },
      step("check", { form: { components: [{ ...bill, readonly: true }, ...fields] } }),
    ]);
  await tenant.admin.deploy(model({ type: "textfield", key: "remark" }));
  const files = ({ token }, path, init) =>
    fetch(`${server.url}/files${path}`, { ...init, headers: { authorization: `Bearer ${token}` } });
  const file = await (await files(ann, "?name=bill.txt", { method: "POST", body: "12.50" })).json();
  const { id, waits } = await start(ann, "rental", { variables: { bill: [file.id] } });
  const task = waits[0].id;
  await act(bob, "claimTask", task);
  await bob.mutate("saveTaskDraft", { id: task, variables: { remark: "half" } }, "savedAt");
  await tenant.admin.deploy(
    model({ type: "textfield", key: "remark" }, { type: "number", key: "deposit", validate: { required: true } }),
  );
  assert.equal((await migrate(tenant.admin, FORWARD)).changed, 1);

  const kept = await bob.query(`{ task(id: "${task}") { assignee { username } draft { variables } } }`);
  assert.deepEqual(kept, { assignee: { username: "bob" }, draft: { variables: { remark: "half" } } });
  assert.equal(await (await files(bob, `/${file.id}?task=${task}`)).text(), "12.50");
  await fails("INVALID_INPUT", bob.mutate("completeTask", { id: task }), /deposit/);
  await bob.mutate("completeTask", { id: task, variables: { deposit: 300 } });
  assert.equal((await look(bob, id)).variables.deposit, 300);
  assert.deepEqual(Object.keys((await look(ann, id)).variables), ["bill"]);
  assert.equal((await files(ann, `/${file.id}?instance=${id}`)).status, 200);
});

journey("called instances migrate with their root, or on their own", async (server) => {
  const tenant = await server.tenant();
  const { admin } = tenant;
  const caller = (name) => line("rental", [{ id: "call", name, type: "callActivity", process: "credit" }]);
  await admin.deploy({ ...caller("One"), ...line("credit", [step("rate")]) });
  const [first, second] = [await start(admin, "rental"), await start(admin, "rental")];
  await admin.deploy({ ...caller("Two"), ...line("credit", [step("score")]) });
  const credit = { ...FORWARD, process: "credit", mappings: [{ from: "rate", to: "score" }] };
  const together = { ...FORWARD, called: [credit], instanceIds: [first.id] };
  await fails("FORBIDDEN", startMigration(await tenant.key({ scopes: ["MIGRATE"], processes: ["rental"] }), together));
  const halfPermitted = await tenant.key({ scopes: ["MIGRATE"], processes: ["credit"] });
  const { migratable, leftOut } = await previewMigration(halfPermitted, credit, "migratable leftOut");
  assert.deepEqual([migratable, leftOut, (await migrate(halfPermitted, credit, "leftOut")).leftOut], [0, 2, 2]);

  const versions = ({ id, waits }) => Promise.all([id, waits[0].instanceId].map((each) => versionOf(admin, each)));
  assert.equal((await migrate(admin, together)).changed, 1);
  assert.deepEqual(
    [await versions(first), await versions(second)],
    [
      [2, 2],
      [1, 1],
    ],
  );
  assert.equal((await migrate(admin, credit)).total, 1);
  assert.deepEqual([await versions(second), (await look(admin, second.id)).at], [[1, 2], ["score"]]);
});

journey("a move onto a retired version says so", async (server) => {
  const { admin, plan } = await rentals(server);
  await retireVersion(admin, { process: "rental", version: 2 });
  const { groups } = await previewMigration(admin, plan);
  assert.deepEqual(groups[0].result.notes, [{ kind: "ONTO_RETIRED_VERSION", elementId: null }]);
});

journey("an instance that would be stranded at a join is blocked, unless that is forced on record", async (server) => {
  const { admin } = await server.tenant();
  const model = (branches) => ({
    "rental.json": {
      key: "rental",
      nodes: [
        { id: "start", type: "startEvent" },
        ...["split", "join"].map((id) => ({ id, type: "parallelGateway" })),
        ...branches.map((id) => step(id)),
        { id: "end", type: "endEvent" },
      ],
      flows: [
        { from: "start", to: "split" },
        ...branches.flatMap((id) => [
          { from: "split", to: id },
          { from: id, to: "join" },
        ]),
        { from: "join", to: "end" },
      ],
    },
  });
  await admin.deploy(model(["legal", "finance"]));
  const [first, second] = [await start(admin, "rental"), await start(admin, "rental")];
  await admin.deploy(model(["legal", "finance", "safety"]));
  const { groups } = await migrate(admin, FORWARD, GROUPS);
  assert.deepEqual(
    groups.map(({ count, result }) => [count, result.reason, result.forceable]),
    [[2, "CANNOT_FINISH", true]],
  );
  await migrate(admin, { ...FORWARD, start: ["safety"], instanceIds: [first.id] });
  assert.deepEqual((await look(admin, first.id)).at.sort(), ["finance", "legal", "safety"]);

  const forced = await migrate(admin, { ...FORWARD, force: true }, "forced");
  assert.deepEqual([forced.forced, await versionOf(admin, second.id)], [1, 2]);
  const { nodes } = await admin.query("{ auditLog(filter: {forced: true}) { nodes { action subject } } }");
  assert.deepEqual(
    nodes,
    ["batch.ended", "migration.started"].map((action) => ({ action, subject: forced.id })),
  );
});

async function announcing(server, context) {
  const { admin } = await rentals(server);
  const receiver = await Receiver.subscribe(context, admin, { events: ["migration.finished", "instance.migrated"] });
  const { id } = await migrate(admin, FORWARD);
  await eventually(async () => assert.equal(receiver.events.length, 3));
  const ends = receiver.events.filter(({ type }) => type === "migration.finished").map(({ data }) => data);
  assert.deepEqual(ends, [{ id, status: "FINISHED", ...FORWARD, total: 5, changed: 2, blocked: 3, forced: 0 }]);
}
journey("a migration's end is sent once, with its counts", announcing, { env: ALLOW_LOOPBACK });
