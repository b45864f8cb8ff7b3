// What an API key cannot come by, see or keep waiting for.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../harness/client.mjs";
import { commandsOf } from "../harness/command-line.mjs";
import { PASSWORD, fails, journey } from "../harness/index.mjs";
import { line } from "../harness/processes.mjs";

const ERRAND = line("errand", [{ id: "wait", type: "receiveTask", message: "never" }]);

journey("no key comes by an administrator's sign-in, but one can provision everyone else", async (server) => {
  const tenant = await server.tenant();
  const [chief, former] = [await tenant.user("chief", "admin"), await tenant.user("former", "admin")];
  await tenant.admin.mutate("updateUser", { id: former.id, enabled: false });
  const administering = await tenant.key({ name: "sync", scopes: ["ADMINISTER"] });
  const acting = new Client(server, (await tenant.key({ name: "portal", scopes: ["ACT_FOR_USERS"] })).token, "chief");
  const template = { language: "EN", subject: "Welcome", text: "{{ link }}", html: "" };
  for (const [key, username] of [
    [administering, "ann"],
    [acting, "bob"],
  ]) {
    const { id } = await key.mutate("createUser", { username, password: PASSWORD, roles: ["staff"] });
    await key.mutate("updateUser", { id, email: `${username}@example.com` });
    await key.mutate("setPassword", { userId: id, password: PASSWORD });
    await key.mutate("inviteUser", { id }, "url");
    await key.mutate("updateUser", { id: chief.id, name: username, roles: ["admin", username] });
    for (const [operation, input] of [
      ["createUser", { username: "back", password: PASSWORD, roles: ["admin"] }],
      ["updateUser", { id, roles: ["admin"] }],
      ["updateUser", { id: chief.id, roles: [] }],
      ["updateUser", { id: chief.id, email: "other@example.com" }],
      ["updateUser", { id: former.id, enabled: true }],
      ["setPassword", { userId: chief.id, password: PASSWORD }],
      ["inviteUser", { id: chief.id }],
      ["importUsers", { text: `username,roles\n${username},admin` }],
      ["importUsers", { text: "username,email\nchief,other@example.com" }],
      ["setSmtpServer", { host: "127.0.0.1", from: "flows@example.com" }],
      ["setOidcSettings", { name: "Other", issuer: "no URL", clientId: "stepwell" }],
      ["setMailTemplate", { kind: "INVITATION", ...template }],
      ["setMailTemplate", { kind: "PASSWORD_RESET", ...template }],
    ]) {
      await fails("FORBIDDEN", key.mutate(operation, input, "__typename"), /and no API key/);
    }
  }
  await administering.mutate("updateUser", { id: chief.id, enabled: false });
  await fails("INVALID_INPUT", tenant.admin.mutate("createUser", { username: "Key:portal" }), /those of API keys/);
});

journey("a key is told which scope it lacks, and a list of an unknown process is refused", async (server) => {
  const tenant = await server.tenant();
  await tenant.admin.deploy(ERRAND);
  const worker = await tenant.key({ name: "worker", scopes: ["WORK"] });
  await fails("FORBIDDEN", worker.mutate("startInstance", { process: "errand" }), /lacks the scope START/);
  const viewer = commandsOf(await tenant.key({ name: "viewer", scopes: ["OPERATE"] }));
  const narrow = commandsOf(await tenant.key({ name: "narrow", scopes: ["VIEW"], processes: ["other"] }));
  for (const list of ["instances", "tasks"]) {
    for (const [{ status, stderr }, expected, message] of [
      [commandsOf(worker)(list), 2, /lacks the scope VIEW/],
      [narrow(list, "--process", "errand"), 2, /VIEW for `errand`/],
      [viewer(list, "--process", "typo"), 1, /No process `typo`/],
      [viewer(list, "--process", "errand"), 0, /^$/],
      [narrow(list), 0, /^$/],
    ]) {
      assert.equal(status, expected, stderr);
      assert.match(stderr, message);
    }
  }
  assert.equal(viewer("tasks", "--instance", "typo").status, 1);
});

journey("a feed's long poll ends when its key expires, and when the server stops", async (server) => {
  const tenant = await server.tenant();
  const { id } = await tenant.admin.mutate("createEventFeed", { events: ["*"] });
  const poll = async (reader) => {
    const waiting = reader.query(`{ eventFeed(id: "${id}") { read(waitSeconds: 25) { nodes } } }`);
    assert.deepEqual(await Promise.race([waiting, sleep(20_000, "still waiting", { ref: false })]), {
      read: { nodes: [] },
    });
  };
  await poll(await tenant.key({ scopes: ["VIEW"], expiresAt: new Date(Date.now() + 3000).toISOString() }));
  await Promise.all([poll(tenant.admin), sleep(1000).then(() => server.kill("SIGTERM"))]);
});
