// Several nodes on one PostgreSQL, with and without a pooler, while nodes and the database fail.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError } from "../harness/client.mjs";
import { ALLOW_LOOPBACK, Postgres, Server, createDatabase, eventually, fails } from "../harness/index.mjs";
import { sql, stepwell } from "../harness/index.mjs";
import { PostOffice, logged, mailingTenant } from "../harness/mail.mjs";
import { pgbouncer } from "../harness/pgbouncer.mjs";
import { all, count, line, look, start } from "../harness/processes.mjs";
import { Receiver } from "../harness/receiver.mjs";
import { follow } from "../harness/socket.mjs";
import { webServer } from "../harness/web-server.mjs";

const LEASE_MS = 6000;
const NEVER = new Promise(() => {});
const SIGN = { id: "sign", type: "userTask", assignee: "boss" };
/** The timer leaves the task open, so nothing but the engine keeps it from firing a second time. */
const ORDER = line("order", [SIGN], {
  nodes: [
    {
      id: "reminder",
      type: "boundaryEvent",
      attachedTo: "sign",
      interrupting: false,
      trigger: { type: "timer", kind: "duration", value: "PT0.3S" },
    },
    { id: "tally", type: "scriptTask", script: "rang += 1" },
    { id: "rung", type: "endEvent" },
  ],
  flows: [
    { from: "reminder", to: "tally" },
    { from: "tally", to: "rung" },
  ],
});
const PAUSE = { id: "pause", type: "catchEvent", trigger: { type: "timer", kind: "duration", value: "PT0.3S" } };
const PAYMENT = line("payment", [SIGN, PAUSE, { id: "tally", type: "scriptTask", script: "rang += 1" }]);

const startNodes = (context, databaseUrl, ...envs) =>
  Promise.all(envs.map((env) => new Server(context, { databaseUrl, env }).start()));

/** Clients that send each request to any node, and note what was acknowledged. */
function load(admin, nodes) {
  const run = { started: [], signed: new Set(), unavailable: 0, isOn: true };
  let turn = 0;
  const anyNode = () => admin.on(nodes[turn++ % nodes.length]);
  const client = async (process) => {
    while (run.isOn) {
      try {
        const input = { process, variables: { rang: 0 } };
        const { id, waits } = await anyNode().mutate("startInstance", input, "id waits { nodes { id kind } }");
        run.started.push(id);
        if (process === "order") continue;
        await anyNode().mutate("completeTask", { id: waits.nodes[0].id, variables: { signed: true } });
        run.signed.add(id);
      } catch (error) {
        // Anything else is a node that does not answer.
        if (error instanceof ApiError) assert.equal(error.code, "UNAVAILABLE", error.message);
        run.unavailable += Number(error instanceof ApiError);
        await sleep(20);
      }
    }
  };
  const clients = Promise.all(["order", "payment"].flatMap((process) => [1, 2, 3].map(() => client(process))));
  const until = (check) => Promise.race([clients, eventually(async () => assert.ok(check()), 60_000)]);
  return Object.assign(run, {
    until,
    more: (instances, from = run.started.length) => until(() => run.started.length >= from + instances),
    stop: () => ((run.isOn = false), clients),
  });
}

async function surviveFailures(context, through) {
  const postgres = await Postgres.create();
  const nodes = await startNodes(context, await through(postgres.url), {}, {}, {});
  const { admin } = await nodes[0].tenant();
  await admin.deploy({ ...ORDER, ...PAYMENT });
  const run = load(admin, nodes);
  context.after(run.stop);
  await run.more(60);
  await nodes[2].kill();
  await run.more(30);
  postgres.stop();
  await run.until(() => run.unavailable > 0);
  postgres.start();
  await run.more(60);
  await run.stop();

  const survivor = admin.on(nodes[1]);
  const timers = `SELECT count(*) FROM chores WHERE lane = 1`;
  await eventually(async () => assert.equal(await sql(postgres.url, timers), "0"));
  const select = "id status variables process { key }";
  const stored = await all((page) => survivor.query(`{ instances(${page} }`), select, 200);
  const byId = new Map(stored.map((instance) => [instance.id, instance]));
  assert.deepEqual(
    run.started.filter((id) => !byId.has(id)),
    [],
  );
  assert.ok(run.signed.size > 0);
  for (const id of run.signed) assert.equal(byId.get(id).variables.signed, true, id);
  // Also those whose answer was lost.
  for (const { id, status, variables, process } of stored) {
    assert.equal(variables.rang, Number(process.key === "order" || variables.signed === true), id);
    assert.equal(status, variables.signed ? "COMPLETED" : "RUNNING", id);
  }
  const { status, stdout } = stepwell(["doctor", "--database-url", nodes[0].databaseUrl]);
  assert.equal(status, 0, stdout);
  assert.match(stdout, /tenant-1: healthy/);
  for (const node of nodes) assert.doesNotMatch(node.output, /panicked|internal error/);
}

describe("nodes", { concurrency: true, timeout: 120_000 }, () => {
  test("with one of three killed and PostgreSQL restarted, nothing acknowledged is lost, and each timer fires once", (context) =>
    surviveFailures(context, (url) => url));

  test("the same holds behind PgBouncer", (context) => surviveFailures(context, (url) => pgbouncer(context, url)));

  test("a slow call stays with a living node, and passes on within seconds of its death", async (context) => {
    const [server] = await startNodes(context, await createDatabase(), ALLOW_LOOPBACK);
    const post = await new PostOffice(context, "NONE").open();
    const { admin } = await mailingTenant(server, post, "ann");
    const receiver = await Receiver.subscribe(context, admin, { events: ["instance.started"] });
    const bank = await webServer(context, (_, nth) => (nth === 1 ? NEVER : {}));
    let mails = 0;
    post.refuseMail = () => (++mails === 1 ? NEVER : undefined);
    receiver.answer = (response) => receiver.requests.length !== 2 && response.writeHead(204).end();
    await admin.deploy({
      ...line("pay", [{ id: "call", type: "httpTask", url: bank.url, timeout: "PT10M" }]),
      ...line("review", [{ ...SIGN, assignee: "ann" }]),
    });
    await start(admin, "review");
    await eventually(async () => assert.deepEqual([mails, receiver.requests.length], [1, 1]));
    const { id } = await start(admin, "pay");
    const attempts = () => {
      const deliveries = receiver.events.filter(({ data }) => data.instance.id === id);
      return [deliveries.length, mails, bank.seen.length];
    };
    await eventually(async () => assert.deepEqual(attempts(), [1, 1, 1]));

    // Not awaited yet: on a slow machine, the delivery could time out meanwhile.
    const starting = server.secondNode();
    await sleep(LEASE_MS + 1000);
    assert.deepEqual(attempts(), [1, 1, 1]);
    await server.kill();
    const other = await starting;
    await eventually(async () => assert.deepEqual(attempts(), [2, 2, 2]), 2 * LEASE_MS);
    await logged(admin.on(other), 1, ({ status }) => status === "SENT");
    await eventually(async () => assert.equal((await look(admin.on(other), id)).status, "COMPLETED"));
  });

  test("behind PgBouncer, updates are live with or without a direct URL, and no session is changed", async (context) => {
    const direct = await createDatabase();
    const pooled = await pgbouncer(context, direct, { default_pool_size: 6, ignore_startup_parameters: "options" });
    const nodes = await startNodes(context, pooled, { STEPWELL_DATABASE_DIRECT_URL: direct }, {});
    const tenant = await nodes[0].tenant();
    const admins = nodes.map((node) => tenant.admin.on(node));
    await admins[1].deploy(PAYMENT);
    const inboxes = admins.map((admin) =>
      follow(context, admin, "subscription { inboxChanged { tasks { nodes { id } } } }"),
    );
    for (const tasks of [0, 1, 2]) {
      await eventually(async () =>
        inboxes.forEach(({ events }) => assert.equal(events.at(-1).tasks.nodes.length, tasks)),
      );
      if (tasks < 2) await eventually(() => start(admins[tasks], "payment"));
    }
    const repeats = admins.map((admin) => admin.mutate("startInstance", { process: "payment", idempotencyKey: "k" }));
    assert.equal(new Set((await Promise.all(repeats)).map(({ id }) => id)).size, 1);
    await fails("CONFLICT", admins[1].mutate("createUser", { username: "boss" }));
    assert.equal(await count(admins[1], ""), 3);

    await assert.rejects(
      startNodes(context, pooled, { STEPWELL_DATABASE_DIRECT_URL: pooled }),
      /--database-direct-url leads to a pooler/,
    );
    for (const node of nodes) assert.equal(await node.kill("SIGTERM"), 0);
    // Six at once take every session of the pool.
    const leftovers = `SELECT (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_listening_channels()),
      (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
      (SELECT count(*) FROM pg_settings WHERE source = 'session' AND name NOT IN ('application_name', 'client_encoding', 'TimeZone')),
      pg_sleep(0.3)`;
    const sessions = await Promise.all(Array.from({ length: 6 }, () => sql(pooled, leftovers)));
    assert.deepEqual(sessions, Array(6).fill("0|0|0|0|"));
    for (const node of nodes) assert.doesNotMatch(node.output, /panicked|internal error/);
  });
});
