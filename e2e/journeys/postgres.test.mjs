// What only PostgreSQL has: several nodes, TLS, and a database that can go away.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { certificates } from "../harness/certificates.mjs";
import { Postgres, Server, createDatabase, eventually, fails, journey, sql } from "../harness/index.mjs";
import { act } from "../harness/processes.mjs";

const onPostgres = (name, run) => journey(name, run, { on: "postgres" });
const ME = "{ me { roles } }";
/** The promise is about time, so the test lets that much pass. A slow machine only makes it easier to keep. */
const REVOCATION_MS = 1000;

onPostgres("a token works on another node at once, and a revocation within a second", async (server) => {
  const other = await server.secondNode();
  const tenant = await server.tenant();
  await tenant.admin.on(other).query(ME);
  const [ann, bob, cy] = [await tenant.user("ann"), await tenant.user("bob", "admin"), await tenant.user("cy")];
  const key = await tenant.key({ scopes: ["VIEW"] });
  for (const caller of [ann, bob, cy, key]) await caller.on(other).query(ME);

  await tenant.admin.mutate("updateUser", { id: ann.id, enabled: false });
  await tenant.admin.mutate("updateUser", { id: bob.id, roles: [] });
  await cy.query("mutation { signOut }");
  await act(tenant.admin, "revokeApiKey", key.id);
  await sleep(REVOCATION_MS);
  await fails("UNAUTHENTICATED", key.on(other).query(ME));
  await fails("UNAUTHENTICATED", ann.on(other).query(ME));
  await fails("FORBIDDEN", bob.on(other).query("{ users { nodes { id } } }"));
  await fails("UNAUTHENTICATED", cy.on(other).query(ME));
});

test("nodes that start together set the database up once", async (context) => {
  const options = { databaseUrl: await createDatabase(), env: { STEPWELL_OPERATOR_PASSWORD: undefined } };
  const nodes = await Promise.all([1, 2, 3].map(() => new Server(context, options).start()));
  const passwords = nodes.flatMap((node) => /only this once: (\S+)/.exec(node.output)?.[1] ?? []);
  assert.equal(passwords.length, 1);
  const operator = await nodes[0].anonymous.signIn(undefined, "operator", passwords[0]);
  for (const node of nodes) await operator.on(node).query(ME);
});

onPostgres("a newer schema is refused", async (server) => {
  await sql(server.databaseUrl, "INSERT INTO __diesel_schema_migrations (version) VALUES ('9999')");
  await assert.rejects(server.secondNode(), /schema version 9999.*newer Stepwell/);
});

test("while the database is away requests are UNAVAILABLE, and then service resumes", async (context) => {
  const postgres = await Postgres.create();
  const env = { STEPWELL_METRICS_LISTEN: "127.0.0.1:0" };
  const server = await new Server(context, { databaseUrl: postgres.url, env }).start();
  const { admin } = await server.tenant();
  const readiness = async () => (await fetch(`${server.url}/readyz`)).status;
  assert.equal(await readiness(), 200);

  postgres.stop();
  await fails("UNAVAILABLE", admin.mutate("createUser", { username: "ann" }));
  await fails("UNAVAILABLE", admin.query("{ users { nodes { id } } }"));
  assert.equal(await readiness(), 503);
  assert.equal((await fetch(`${server.url}/healthz`)).status, 200);
  assert.equal((await server.metrics()).stepwell_database_up, 0);
  const refusal = await admin.post(JSON.stringify({ query: "{ users { nodes { id } } }" }));
  const request = refusal.headers.get("x-request-id");
  await eventually(async () => assert.match(server.output, new RegExp(`unavailable.*request=${request} tenant=1\n`)));
  await assert.rejects(server.secondNode(), /cannot connect to PostgreSQL/);

  postgres.start();
  await eventually(() => admin.mutate("createUser", { username: "ann" }));
  assert.equal(await readiness(), 200);
  assert.doesNotMatch(server.output, /internal error/);
});

test("TLS follows sslmode and sslrootcert", async (context) => {
  const path = certificates(context);
  const files = {
    "server.crt": readFileSync(path("server.crt")),
    "server.key": readFileSync(path("server.key")),
    "pg_hba.conf": "hostssl all all 127.0.0.1/32 trust\n",
  };
  const { url } = await Postgres.create({ settings: "-c ssl=on", files });
  const misnamed = url.replace("127.0.0.1", "localhost");
  const root = (name) => `sslrootcert=${encodeURIComponent(path(`${name}.crt`))}`;
  const start = (databaseUrl) => new Server(context, { databaseUrl }).start();

  for (const accepted of [
    url,
    `${url}?sslmode=require`,
    `${url}?sslmode=verify-full&${root("authority")}&application_name=test`,
    `${misnamed}?hostaddr=127.0.0.1&sslmode=verify-ca&${root("authority")}`,
  ]) {
    const server = await start(accepted);
    await server.operator();
    await server.kill();
  }
  for (const [refused, reason] of [
    [`${url}?sslmode=disable`, /no encryption/],
    [`${url}?sslmode=verify-full`, /UnknownIssuer|found no certificate/],
    [`${url}?sslmode=verify-full&${root("stranger")}`, /UnknownIssuer/],
    [`${url}?sslmode=require&${root("stranger")}`, /UnknownIssuer/],
    [`${misnamed}?hostaddr=127.0.0.1&sslmode=verify-full&${root("authority")}`, /not valid for name/],
    [`${url}?sslmode=verify-full&${root("missing")}`, /cannot read sslrootcert/],
    [`${await createDatabase()}?sslmode=require`, /does not support TLS/],
  ]) {
    await assert.rejects(start(refused), reason);
  }
});
