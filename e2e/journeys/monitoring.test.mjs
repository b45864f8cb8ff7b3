// Metrics and the log.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import {
  ALLOW_LOOPBACK,
  PASSWORD,
  Server,
  createDatabase,
  eventually,
  fails,
  journey,
  sql,
} from "../harness/index.mjs";
import { PostOffice, SMTP_LOGIN, mailingTenant } from "../harness/mail.mjs";
import { line, look, start } from "../harness/processes.mjs";
import { Receiver } from "../harness/receiver.mjs";
import { follow } from "../harness/socket.mjs";
import { webServer } from "../harness/web-server.mjs";

const METRICS = { STEPWELL_METRICS_LISTEN: "127.0.0.1:0" };
const ME = JSON.stringify({ query: "{ me { id } }" });
const FAULTY = line("faulty", [{ id: "compare", type: "scriptTask", script: "salary > 1" }]);
const SLEEPY = line("sleepy", [
  { id: "pause", type: "catchEvent", trigger: { type: "timer", kind: "duration", value: "PT1H" } },
]);

journey(
  "metrics count requests, commits and incidents, at their own address only",
  async (server, context) => {
    const { admin } = await server.tenant();
    await admin.deploy({ ...FAULTY, ...SLEEPY });
    const before = await server.metrics();
    for (const process of ["faulty", "faulty", "sleepy"]) await admin.mutate("startInstance", { process });
    await fails("NOT_FOUND", admin.mutate("startInstance", { process: "missing" }));
    for (const path of ["/one", "/two/three", "/files/1", "/files/2"]) await fetch(server.url + path);
    assert.equal((await fetch(`${server.url}/metrics`)).status, 404);
    const after = await server.metrics();
    const rise = (name) => after[name] - (before[name] ?? 0);
    assert.equal(rise('stepwell_http_requests_total{route="graphql",status="200"}'), 4);
    assert.equal(rise('stepwell_http_request_duration_seconds_count{route="graphql"}'), 4);
    assert.equal(rise('stepwell_graphql_errors_total{code="NOT_FOUND"}'), 1);
    assert.ok(rise('stepwell_commits_total{outcome="stored"}') >= 3);
    assert.ok(rise("stepwell_group_commit_duration_seconds_sum") > 0);
    const routes = new Set(Object.keys(after).flatMap((name) => /route="(.*?)"/.exec(name)?.[1] ?? []));
    assert.deepEqual([...routes].sort(), ["files", "graphql", "metrics", "web-app"]);

    follow(context, admin, "subscription { inboxChanged { tasks { nodes { id } } } }");
    const gauges = ["open_incidents", "live_instances", "websockets", "database_up"];
    await eventually(async () => {
      const now = await server.metrics();
      assert.deepEqual(
        gauges.map((name) => now[`stepwell_${name}`]),
        [2, 3, 1, 1],
      );
    });

    const lag = async () => (await server.metrics())['stepwell_background_lag_seconds{queue="timers"}'];
    assert.equal(await lag(), 0);
    if (!server.databaseUrl) return;
    // A timer that has been due for an hour, and that no claim can postpone.
    await sql(
      server.databaseUrl,
      `UPDATE chores SET due_at = due_at - 7200e6 WHERE lane = 1;
       CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
       CREATE TRIGGER stall BEFORE UPDATE OR DELETE ON chores FOR EACH ROW EXECUTE FUNCTION stall()`,
    );
    assert.equal(Math.floor((await lag()) / 600), 6);
  },
  { env: METRICS },
);

test("the log names each request and its tenant, and holds no secret", async (context) => {
  const secret = () => randomBytes(12).toString("hex");
  const [databasePassword, stored, salary, code, guess] = Array.from({ length: 5 }, secret);
  const databaseUrl = (await createDatabase()).replace("postgres@", `postgres:${databasePassword}@`);
  const env = { ...ALLOW_LOOPBACK, STEPWELL_LOG: "trace", STEPWELL_LOG_FORMAT: "json" };
  const server = await new Server(context, { databaseUrl, env }).start();
  const post = await new PostOffice(context).open();
  const { tenant, admin, ann } = await mailingTenant(server, post, "ann");
  const key = await tenant.key({ scopes: ["VIEW"] });
  const receiver = await Receiver.subscribe(context, admin, { events: ["instance.started"] });
  const bank = await webServer(context);
  await admin.mutate("setSecret", { name: "bank", value: stored, hosts: [bank.url] }, "name");
  const call = { id: "call", type: "httpTask", url: `${bank.url}/?key=\${secrets.bank}` };
  await admin.deploy(line("pay", [call, { id: "sign", type: "userTask", assignee: "ann" }]));
  const { id } = await start(admin, "pay", { variables: { salary } });
  await post.take("ann", /New task/);
  assert.deepEqual([(await look(key, id)).at, bank.seen[0].url], [["sign"], `/?key=${stored}`]);
  await eventually(async () => assert.equal(receiver.events.length, 1));
  await fails("UNAUTHENTICATED", server.anonymous.signIn(tenant.slug, "ann", guess));
  await server.anonymous.post(`{"query": "mutation { signIn(input: {password: \\"${guess}\\"`);
  await fetch(`${server.url}/oidc/${tenant.slug}/callback?code=${code}`, { redirect: "manual" });
  const request = (await ann.post(ME)).headers.get("x-request-id");
  const { id: tenantId } = await admin.query("{ tenant { id } }");
  await server.kill("SIGTERM");

  const lines = server.output.trim().split("\n");
  const entries = lines.filter((line) => !line.startsWith("Stepwell is listening")).map((line) => JSON.parse(line));
  const [{ time, milliseconds, ...entry }, ...others] = entries.filter(
    (entry) => entry.request === request && entry.level !== "trace",
  );
  assert.deepEqual(others, []);
  assert.ok(Date.parse(time) > 0 && milliseconds > 0);
  const answer = { message: "answered", method: "POST", path: "/graphql", field: "me", status: 200 };
  assert.deepEqual(entry, { level: "info", ...answer, address: "127.0.0.1", request, tenant: Number(tenantId) });
  assert.ok(entries.some(({ field, error }) => field === "signIn" && error === "UNAUTHENTICATED"));
  const secrets = [databasePassword, stored, salary, code, guess, PASSWORD, SMTP_LOGIN.password, receiver.secret];
  for (const text of [...secrets, ann.token, key.token, server.env.STEPWELL_SECRET_KEY]) {
    assert.ok(!server.output.includes(text), text);
  }
});

test("only a trusted proxy may give a request its id and address", async (context) => {
  for (const [proxies, given, isTaken] of [
    ["0", "edge-17", false],
    ["1", "edge-17", true],
    ["1", "x tenant=7", false],
  ]) {
    const server = await new Server(context, { env: { STEPWELL_PROXIES: proxies, STEPWELL_LOG: "info" } }).start();
    const headers = { "x-request-id": given, "x-forwarded-for": "192.0.2.1, 192.0.2.2" };
    const id = (await fetch(`${server.url}/a=b`, { headers })).headers.get("x-request-id");
    assert.match(id, isTaken ? /^edge-17$/ : /^[0-9a-f]{16}$/);
    const address = proxies === "1" ? "192.0.2.2" : "127.0.0.1";
    const entry = `level=info message=answered method=GET path="/a=b" status=200 .* address=${address} request=${id}\n`;
    await eventually(async () => assert.match(server.output, new RegExp(entry)));
  }
});
