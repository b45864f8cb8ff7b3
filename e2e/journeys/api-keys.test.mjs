// API keys: their scopes and limits, acting for a user, and the end of a key.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Client, eventually, fails, journey, sql } from "../harness/index.mjs";
import { act, count, line, look, start } from "../harness/processes.mjs";

const me = (client) => client.query("{ me { username } }");
const ACTORS = "actor { username } apiKey { name }";
const review = (key) => line(key, [{ id: "review", type: "userTask", candidateGroups: "desk" }]);

journey("a key does what its scopes say, for the processes that it names", async (server) => {
  const tenant = await server.tenant();
  const key = await tenant.key({ name: "ci", scopes: ["DESIGN", "START"], processes: ["leave"] });
  await key.deploy(line("leave", [{ id: "fill", type: "userTask" }]));
  await fails("FORBIDDEN", key.deploy(review("loan")));
  await tenant.admin.deploy(review("loan"));
  await fails("FORBIDDEN", start(key, "loan"));

  const [own, others] = [await start(key, "leave"), await start(tenant.admin, "leave")];
  assert.equal(await look(key, others.id), null);
  const task = await tenant.admin.query(`{ task(id: "${own.waits[0].id}") { assignee { id } candidateRoles } }`);
  assert.deepEqual(task, { assignee: null, candidateRoles: ["admin"] }, "the initiator's step is not left to a key");
  assert.equal((await look(tenant.admin, own.id, "initiator { username }")).initiator.username, "key:ci");
  const { nodes: users } = await tenant.admin.query("{ users { nodes { username } } }");
  assert.deepEqual(users, [{ username: "boss" }]);

  const viewer = await tenant.key({ scopes: ["VIEW"] });
  assert.equal(await count(viewer, ""), 2);
  await fails("FORBIDDEN", start(viewer, "leave"));
  await fails("FORBIDDEN", act(viewer, "suspendInstance", own.id));
  assert.equal(await count(await (await server.tenant()).key({ scopes: ["ADMINISTER"] }), ""), 0);

  for (const [path, input] of [
    ["scopes", { scopes: [] }],
    ["processes", { scopes: ["VIEW"], processes: [] }],
    ["processes", { scopes: ["ACT_FOR_USERS"], processes: ["leave"] }],
    ["topics", { scopes: ["WORK", "OPERATE"], topics: ["mail"] }],
    ["roles", { scopes: ["START"], roles: ["desk"] }],
    ["expiresAt", { scopes: ["START"], expiresAt: "2001-01-01T00:00:00Z" }],
    ["name", { scopes: ["START"], name: " " }],
  ]) {
    assert.equal((await fails("INVALID_INPUT", tenant.key(input))).extensions.fields[0].path, path);
  }
});

journey("a key acts for a user with that user's permissions, and the records name both", async (server) => {
  const tenant = await server.tenant();
  const [, zoe] = await Promise.all([tenant.user("ann", "desk"), tenant.user("张伟"), tenant.user("eve", "admin")]);
  await tenant.admin.deploy(review("leave"));
  const portal = await tenant.key({ name: "portal", scopes: ["ACT_FOR_USERS", "VIEW"] });
  const { id, waits } = await start(portal.as("张伟"), "leave");
  assert.equal(await count(zoe, ""), 1);
  await fails("FORBIDDEN", portal.as("张伟").mutate("completeTask", { id: waits[0].id }));
  assert.equal(await count(portal.as("张伟"), ""), 1);
  await start(tenant.admin, "leave");
  assert.deepEqual([await count(portal.as("张伟"), ""), await count(portal, "")], [1, 2]);
  await portal.as("ANN").mutate("completeTask", { id: waits[0].id });
  const { history } = await look(tenant.admin, id, `history { nodes { kind ${ACTORS} } }`);
  const by = (wanted) => history.nodes.find(({ kind }) => kind === wanted);
  assert.deepEqual(by("TASK_COMPLETED"), {
    kind: "TASK_COMPLETED",
    actor: { username: "ann" },
    apiKey: { name: "portal" },
  });
  assert.equal(by("INSTANCE_STARTED").actor.username, "张伟");

  await portal.as("eve").mutate("createUser", { username: "new" });
  await act(portal.as("eve"), "suspendInstance", (await start(tenant.admin, "leave")).id);
  const log = await tenant.admin.query(
    `{ auditLog(filter: {apiKeyId: "${portal.id}"}) { nodes { action ${ACTORS} } } }`,
  );
  const both = { actor: { username: "eve" }, apiKey: { name: "portal" } };
  assert.deepEqual(log.nodes, [
    { action: "instance.suspended", ...both },
    { action: "user.created", ...both },
  ]);
  await fails("FORBIDDEN", portal.as("eve").mutate("createApiKey", { name: "mine", scopes: ["VIEW"] }, "secret"));

  const narrow = await tenant.key({ scopes: ["ACT_FOR_USERS"], roles: ["desk"] });
  assert.equal((await me(narrow.as("ann"))).username, "ann");
  await tenant.admin.mutate("updateUser", { id: zoe.id, enabled: false });
  const unscoped = await tenant.key({ scopes: ["ADMINISTER"] });
  for (const refused of [
    narrow.as("eve"),
    portal.as("张伟"),
    portal.as("nobody"),
    unscoped.as("ann"),
    tenant.admin.as("ann"),
  ]) {
    await fails("FORBIDDEN", me(refused));
  }
});

journey("a key is stored hashed, notes its use, and ends when it expires or is revoked", async (server) => {
  const tenant = await server.tenant();
  const key = await tenant.key({ scopes: ["VIEW"] });
  const stored = () => tenant.admin.query(`{ apiKey(id: "${key.id}") { active lastUsedAt } }`);
  assert.deepEqual(await stored(), { active: true, lastUsedAt: null });
  const elsewhere = key.on(server.databaseUrl ? await server.secondNode() : await server.restart());
  await me(elsewhere);
  assert.ok((await stored()).lastUsedAt);

  const tail = key.token.slice(-30);
  const rows = server.databaseUrl
    ? JSON.stringify(await sql(server.databaseUrl, "SELECT k::text FROM api_keys k UNION SELECT detail FROM audit"))
    : readdirSync(server.data, { withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ name }) => readFileSync(join(server.data, name), "latin1"))
        .join();
  assert.ok(rows.includes("VIEW") && !rows.includes(tail) && !server.output.includes(tail));
  for (const wrong of [key.token.slice(0, -1), key.token.replace(/_\d+_/, "_999_"), "swk_"]) {
    await fails("UNAUTHENTICATED", me(new Client(server, wrong)), /not an API key/);
  }

  await act(tenant.admin, "revokeApiKey", key.id);
  await fails("UNAUTHENTICATED", me(key), /revoked/);
  await eventually(() => fails("UNAUTHENTICATED", me(elsewhere), /revoked/));
  assert.equal((await stored()).active, false);

  const brief = await tenant.key({ scopes: ["VIEW"], expiresAt: new Date(Date.now() + 3000).toISOString() });
  await me(brief);
  await eventually(() => fails("UNAUTHENTICATED", me(brief), /expired/));
});

journey("a worker's key fetches the attachments of its own open jobs", async (server) => {
  const tenant = await server.tenant();
  const form = { components: [{ type: "filepicker", key: "bill" }] };
  const steps = [
    { id: "start", type: "startEvent", form },
    { id: "scan", type: "serviceTask", topic: "scan" },
  ];
  await tenant.admin.deploy(line("claim", steps));
  const files = ({ token }, path, init) =>
    fetch(`${server.url}/files${path}`, { ...init, headers: { authorization: `Bearer ${token}` } });
  const claim = async (body) => {
    const file = await (await files(tenant.admin, "?name=bill.txt", { method: "POST", body })).json();
    const { waits } = await start(tenant.admin, "claim", { variables: { bill: [file.id] } });
    return { file: file.id, job: waits[0].id };
  };
  const [first, second] = [await claim("12.50"), await claim("99")];
  const worker = await tenant.key({ scopes: ["WORK"], topics: ["scan"], processes: ["claim"] });
  const status = async (client, { file, job }) => (await files(client, `/${file}?job=${job}`)).status;
  assert.equal(await (await files(worker, `/${first.file}?job=${first.job}`)).text(), "12.50");
  assert.equal(await status(worker, { ...first, file: second.file }), 404);
  assert.equal(await status(await tenant.key({ scopes: ["WORK"], topics: ["print"] }), first), 404);
  assert.equal(await status(await tenant.key({ scopes: ["WORK"], processes: ["other"] }), first), 404);
  assert.equal(await status(await tenant.key({ scopes: ["START"] }), first), 403);
  await tenant.admin.mutate("completeJob", { id: first.job });
  assert.equal(await status(worker, first), 404);
});
