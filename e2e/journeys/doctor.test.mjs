// Instances explain themselves, and the doctor finds each kind of fault that is planted for it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { Server, eventually, fails, journey, stepwell } from "../harness/index.mjs";
import { plant } from "../harness/planting.mjs";
import { act, line, look, start } from "../harness/processes.mjs";

const DAY_MICROS = 86_400_000_000;
const TASK = { id: "sign", type: "userTask", candidateGroups: ["clerks"] };
const TIMER = { id: "pause", type: "catchEvent", trigger: { type: "timer", kind: "duration", value: "PT30M" } };
const FAULTY = line("faulty", [{ id: "compare", type: "scriptTask", script: "salary > 1" }]);
const DOOMED = {
  key: "doomed",
  nodes: [
    { id: "start", type: "startEvent" },
    { id: "choice", type: "exclusiveGateway" },
    TASK,
    { id: "join", type: "parallelGateway" },
    { id: "end", type: "endEvent" },
  ],
  flows: [
    { from: "start", to: "choice" },
    { from: "choice", to: "join", condition: "1 > 2" },
    { from: "choice", to: "sign", default: true },
    { from: "sign", to: "join" },
    { from: "join", to: "end" },
  ],
};

/** @param {{ id: string }} instance */
const rootOf = ({ id }) => BigInt(`0x${id}`);

/**
 * @param {Server} server
 * @param {string[]} flags
 */
function doctor(server, ...flags) {
  const storage = server.databaseUrl ? ["--database-url", server.databaseUrl] : ["--data", server.data];
  return stepwell(["doctor", ...storage, ...flags]);
}

/**
 * The first tenant's symptoms, by kind.
 * @param {Server} server
 * @returns {Record<string, any>}
 */
function symptoms(server, hoursLater = 0) {
  const at = new Date(Date.now() + hoursLater * 3_600_000).toISOString();
  const { stdout, stderr } = doctor(server, "--format", "json", "--at", at);
  assert.ok(stdout, stderr);
  return Object.fromEntries(JSON.parse(stdout)[0].symptoms.map((/** @type {any} */ it) => [it.kind, it]));
}

/** @param {Record<string, any>} found */
const counts = (found) => Object.fromEntries(Object.entries(found).map(([kind, { count }]) => [kind, count]));

journey("an instance explains itself, and quotes data only to administrators", async (server) => {
  const tenant = await server.tenant();
  const ann = await tenant.user("ann", "clerks");
  const form = { components: [{ type: "textfield", key: "salary" }] };
  const steps = [{ ...TASK, form }, FAULTY["faulty.json"].nodes[1]];
  const many = line("many", [{ ...TASK, assignee: "ann", multiInstance: { count: "40" } }]);
  await tenant.admin.deploy({ ...line("pay", steps), ...many });
  const { id, waits } = await start(await tenant.user("bob"), "pay");
  await act(ann, "claimTask", waits[0].id);
  const [wait] = (await ann.query(`{ instance(id: "${id}") { waits { nodes { explanation } } } }`)).waits.nodes;
  assert.match(wait.explanation, /^The task `sign` has waited since [-\d]+ [:\d]+ UTC for ann\.$/);

  await ann.mutate("completeTask", { id: waits[0].id, variables: { salary: "a secret" } });
  const [hers, full] = await Promise.all([ann, tenant.admin].map((reader) => look(reader, id, "explanation")));
  assert.match(hers.explanation, /^An incident has held `compare` since .*: a script or expression failed/);
  assert.doesNotMatch(hers.explanation, /a secret/);
  assert.match(full.explanation, /a secret/);

  const large = await start(ann, "many");
  await server.restart();
  assert.match((await look(ann, large.id, "explanation")).explanation, /for ann\.\nThese are its first 20 waits/);

  await tenant.admin.mutate("updateUser", { id: ann.id, enabled: false });
  const { explanation } = await look(tenant.admin, large.id, "explanation");
  assert.match(explanation, /for ann \(whose account is disabled\)\./);
});

journey("the doctor finds what waits in vain, beside a running server", async (server) => {
  const [tenant, bystander] = [await server.tenant(), await server.tenant()];
  const { admin } = tenant;
  const jobs = line("jobs", [{ id: "ship", type: "serviceTask", topic: "post", multiInstance: { count: "30" } }]);
  const caller = line("caller", [{ id: "call", type: "callActivity", process: "doomed" }]);
  const telling = line("well", [{ id: "tell", type: "scriptTask", script: 'emit("begun")' }, TASK]);
  const models = { ...jobs, ...caller, ...telling, ...line("timed", [TIMER]), ...FAULTY, "doomed.json": DOOMED };
  await admin.deploy(models, { force: true });
  const [, oldestJobs] = [await start(admin, "timed"), await start(admin, "jobs"), await start(admin, "jobs")];
  await start(admin, "well");
  await act(admin, "suspendInstance", (await start(admin, "timed")).id);
  assert.deepEqual([doctor(server).status, counts(symptoms(server))], [0, {}]);

  await Promise.all(Array.from({ length: 130 }, () => admin.mutate("startInstance", { process: "doomed" })));
  await start(admin, "caller");
  const faulty = await start(admin, "faulty");
  const expected = { CANNOT_FINISH: 131, INCIDENT: 1, OVERDUE_TIMER: 1, UNTAKEN_JOB: 60 };
  // Seen from two hours on, the news of the incident is a backlog until a worker has passed it on.
  const found = await eventually(async () => {
    const later = symptoms(server, 2);
    assert.deepEqual(counts(later), expected);
    return later;
  });
  assert.deepEqual([found.CANNOT_FINISH.problems.length, found.CANNOT_FINISH.problems[0].elementId], [100, "join"]);
  assert.equal(found.INCIDENT.problems[0].instanceId, faulty.id);
  assert.deepEqual(
    found.UNTAKEN_JOB.problems.map((/** @type {any} */ topic) => [topic.message, topic.count, topic.instanceId]),
    [["no worker has answered the jobs of the topic `post`", 60, oldestJobs.id]],
  );
  const { status, stdout } = doctor(server);
  assert.equal(status, 1);
  assert.match(stdout, /tenant-1: needs attention \(137 live instances\)[^]*and 31 more[^]*tenant-2: healthy/);

  const query = "{ doctor { healthy symptoms { kind count } } }";
  assert.deepEqual((await admin.query(query)).symptoms[0], { kind: "CANNOT_FINISH", count: 131 });
  assert.deepEqual(await bystander.admin.query(query), { healthy: true, symptoms: [] });
  await fails("FORBIDDEN", (await tenant.user("ann")).query(query));
  await fails("FORBIDDEN", (await server.operator()).query(query));
});

journey("the doctor finds damage, leftovers and backlogs, with the server stopped", async (server) => {
  const { admin } = await server.tenant();
  const beside = {
    nodes: [TIMER, { id: "ship", type: "serviceTask" }, { id: "call", type: "callActivity", process: "one" }],
  };
  const flows = beside.nodes.flatMap(({ id }) => [
    { from: "start", to: id },
    { from: id, to: "end" },
  ]);
  const daily = { id: "start", type: "startEvent", trigger: { type: "timer", kind: "cycle", value: "0 0 3 * * ?" } };
  await admin.deploy({
    ...line("busy", [TASK], { ...beside, flows }),
    ...line("one", [TASK]),
    ...line("daily", [daily]),
  });
  const [ended, damaged, setAside] = [await start(admin, "busy"), await start(admin, "one"), await start(admin, "one")];
  await admin.mutate("cancelInstance", { id: (await start(admin, "busy")).id });
  await server.kill();
  assert.deepEqual(symptoms(server), {});

  const change = (/** @type {string} */ set, /** @type {{ id: string }} */ instance) =>
    plant(server, `UPDATE instances SET ${set} WHERE root = ${rootOf(instance)} AND serial = 0`);
  await change("status = 2", ended);
  await change("state = substr(state, 1, 9)", damaged);
  await change("quarantine = 'it panicked'", setAside);
  await plant(server, "INSERT INTO chores SELECT tenant, 3, 1, 0, 0, data FROM chores WHERE lane = 1");
  await plant(server, "UPDATE starts SET due_at = 0");
  const found = symptoms(server);
  assert.deepEqual(Object.keys(found), ["DAMAGED", "QUARANTINED", "LEFTOVER", "OVERDUE_TIMER", "DELIVERY_BACKLOG"]);
  assert.equal(found.DAMAGED.problems[0].instanceId, damaged.id);
  assert.equal(found.QUARANTINED.problems[0].message, "it panicked");
  assert.equal(found.OVERDUE_TIMER.problems[0].process, "daily");
  assert.deepEqual(
    found.LEFTOVER.problems.map((/** @type {any} */ it) => [it.instanceId, it.message.split("still has ")[1]]),
    ["open tasks", "tasks in inboxes", "open waits", "live timers", "called instances that run"].map((what) => [
      ended.id,
      what,
    ]),
  );

  await plant(server, "INSERT INTO __diesel_schema_migrations (version) VALUES ('9999')");
  assert.match(doctor(server).stderr, /schema version 9999/);
});

test("the doctor creates nothing where there is no database", (context) => {
  const server = new Server(context);
  const { status, stderr } = doctor(server);
  assert.deepEqual([status, existsSync(server.data)], [2, false]);
  assert.match(stderr, /cannot read .*stepwell.db/);
});

journey("the daily scan tells the administrators once, across nodes and restarts", async (server) => {
  const [tenant, healthy] = [await server.tenant(), await server.tenant()];
  const [deputy, ann] = [await tenant.user("deputy", "admin"), await tenant.user("ann")];
  await tenant.admin.deploy(FAULTY);
  await start(tenant.admin, "faulty");
  const notices = async (client = tenant.admin, filter = "first: 9") => {
    const { nodes } = await client.query(`{ notifications(${filter}) { nodes { id kind parameters read } } }`);
    return nodes.filter((/** @type {any} */ notice) => notice.kind === "problems.found");
  };
  const restartAll = () => Promise.all([server.restart(), server.databaseUrl && server.secondNode()]);

  await plant(server, `UPDATE tenants SET created_at = created_at - ${DAY_MICROS}`);
  await restartAll();
  const [first] = await eventually(async () => ((await notices()).length ? notices() : assert.fail("no notice yet")));
  const parameters = { symptoms: [{ kind: "INCIDENT", title: "Open incidents", count: 1 }] };
  assert.deepEqual(first, { id: first.id, kind: "problems.found", parameters, read: false });
  assert.deepEqual([await notices(ann), await notices(healthy.admin)], [[], []]);

  await fails("NOT_FOUND", ann.mutate("markNotificationsRead", { ids: [first.id] }));
  await fails("NOT_FOUND", healthy.admin.mutate("markNotificationsRead", { ids: [first.id] }));
  for (const ids of [[first.id], [first.id, first.id]]) {
    assert.deepEqual(await tenant.admin.mutate("markNotificationsRead", { ids }, "read"), [{ read: true }]);
  }
  assert.deepEqual(await notices(tenant.admin, "onlyUnread: true"), []);
  assert.deepEqual(await notices(deputy, "onlyUnread: true"), [first]);

  await restartAll();
  await tenant.admin.query("{ doctor { healthy } }");
  assert.equal((await notices()).length, 1);

  await plant(server, `UPDATE checkups SET due_at = due_at - ${DAY_MICROS}`);
  await restartAll();
  const read = async () => (await notices()).map((/** @type {any} */ notice) => notice.read);
  await eventually(async () => assert.deepEqual(await read(), [false, true]));
  const { endCursor } = (await deputy.query("{ notifications(first: 1) { pageInfo { endCursor } } }")).pageInfo;
  assert.deepEqual(await notices(deputy, `after: "${endCursor}"`), [first]);
});
