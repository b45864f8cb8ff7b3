// Departments, managers, stand-ins, the calendar and the audit log.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { PASSWORD, fails, journey, stepwell } from "../harness/index.mjs";
import { act, all, line, start, taskIds } from "../harness/processes.mjs";

journey("departments form a tree, and reporting lines never a circle", async (server) => {
  const tenant = await server.tenant();
  const { admin } = tenant;
  const create = (name, parent) => admin.mutate("createDepartment", { name, parentId: parent?.id }, "id path");
  const [sales] = [await create("Sales"), await create("Sales team")];
  const europe = await create("Europe", sales);
  const paris = await create("Paris", europe);
  await fails("CONFLICT", create("EUROPE", sales), /Sales\/Europe/);
  await fails("INVALID_INPUT", create("a/b"), /path/);
  await fails("INVALID_INPUT", admin.mutate("updateDepartment", { id: sales.id, parentId: paris.id }), /inside itself/);
  await fails("CONFLICT", act(admin, "deleteDepartment", europe.id), /Paris/);
  const paths = await all((page) => admin.query(`{ departments(${page} }`), "path", 1);
  assert.deepEqual(
    paths.map(({ path }) => path),
    ["Sales", "Sales/Europe", "Sales/Europe/Paris", "Sales team"],
  );

  const [ann, bob] = [await tenant.user("ann"), await tenant.user("bob")];
  await admin.mutate("updateUser", { id: ann.id, name: "Änn 100% Lee", manager: "BOB", departmentId: paris.id });
  await admin.mutate("updateUser", { id: bob.id, manager: "boss" });
  await fails("INVALID_INPUT", admin.mutate("updateUser", { id: "1", manager: "ann" }), /their own manager/);
  await fails("INVALID_INPUT", admin.mutate("updateUser", { id: bob.id, manager: "bob" }), /their own manager/);
  await fails("INVALID_INPUT", admin.mutate("createUser", { username: "cat", manager: "nobody" }), /manager/);
  await admin.mutate("updateDepartment", { id: paris.id, name: "France", parentId: null });
  assert.deepEqual(await ann.query("{ me { department { path } manager { username manager { username } } } }"), {
    department: { path: "France" },
    manager: { username: "bob", manager: null },
  });

  const script = "[initiator.manager, initiator.department]";
  await admin.deploy(line("who", [{ id: "ask", type: "scriptTask", script, resultVariable: "seen" }]));
  const { id } = await start(ann, "who");
  assert.deepEqual((await admin.query(`{ instance(id: "${id}") { variables } }`)).variables.seen, ["bob", "France"]);

  const found = async (search) =>
    (
      await bob.query("query($search: String) { people(search: $search) { nodes { username department } } }", {
        search,
      })
    ).nodes;
  for (const search of ["lee äNN", "%"])
    assert.deepEqual(await found(search), [{ username: "ann", department: "France" }]);
  assert.deepEqual(await found("_"), []);
  await act(admin, "deleteDepartment", paris.id);
  assert.deepEqual(await found("ann"), [{ username: "ann", department: null }]);
  await admin.mutate("updateUser", { id: ann.id, enabled: false });
  assert.deepEqual(await found("ann"), []);
});

journey("a stand-in is named for a period, which ends by itself or early", async (server) => {
  const tenant = await server.tenant();
  const [ann, bob] = [await tenant.user("ann"), await tenant.user("bob")];
  const listed = async (client, all = false) =>
    (await client.query(`{ standIns(all: ${all}) { nodes { id } } }`)).nodes;
  const away = { deputy: "bob", endsAt: "2999-01-01T00:00:00Z" };
  await fails("INVALID_INPUT", ann.mutate("nameStandIn", { ...away, deputy: "ann" }), /deputy/);
  await fails("INVALID_INPUT", ann.mutate("nameStandIn", { ...away, endsAt: "2001-01-01T00:00:00Z" }), /endsAt/);
  const period = await ann.mutate("nameStandIn", away);
  await fails("CONFLICT", tenant.admin.mutate("nameStandIn", { ...away, owner: "ann" }), /already/);
  assert.deepEqual(
    [await listed(bob), await listed(tenant.admin), await listed(tenant.admin, true)],
    [[period], [], [period]],
  );
  await fails("FORBIDDEN", listed(bob, true));
  await act(bob, "endStandIn", period.id);
  await fails("NOT_FOUND", act(ann, "endStandIn", period.id));

  const endsAt = new Date(Date.now() + 2000);
  await ann.mutate("nameStandIn", { ...away, endsAt });
  await sleep(endsAt - Date.now() + 10);
  assert.deepEqual(await listed(ann), []);
});

journey("a stand-in has the owner's tasks only within the period, and cannot pass them on", async (server) => {
  const tenant = await server.tenant();
  const [ann, bob, cat] = [await tenant.user("ann"), await tenant.user("bob"), await tenant.user("cat")];
  await tenant.admin.deploy(line("ask", [{ id: "review", type: "userTask", assignee: "ann" }]));
  const [{ id }] = (await start(tenant.admin, "ask")).waits;
  const endsAt = "2999-01-01T00:00:00Z";
  await ann.mutate("nameStandIn", { deputy: "cat", startsAt: "2998-01-01T00:00:00Z", endsAt });
  await bob.mutate("nameStandIn", { deputy: "cat", endsAt });
  const period = await ann.mutate("nameStandIn", { deputy: "bob", endsAt });
  assert.deepEqual([await taskIds(ann), await taskIds(bob), await taskIds(cat)], [[id], [id], []]);
  await fails("NOT_FOUND", cat.mutate("completeTask", { id }));
  await act(ann, "endStandIn", period.id);
  assert.deepEqual(await taskIds(bob), []);
  await fails("NOT_FOUND", bob.mutate("completeTask", { id }));
});

journey("the calendar is kept, and checked", async (server) => {
  const { admin } = await server.tenant();
  const select = "{ workdays holidays extraWorkdays }";
  const set = (input) =>
    admin.query(`mutation($input: CalendarInput!) { setCalendar(input: $input) ${select} }`, { input });
  assert.equal((await admin.query(`{ calendar ${select} }`)).workdays.length, 5);
  const calendar = { workdays: ["MONDAY", "SUNDAY"], holidays: ["2030-10-01"], extraWorkdays: ["2030-09-28"] };
  await set(calendar);
  await fails("INVALID_INPUT", set({ ...calendar, workdays: [] }), /workdays/);
  await fails("INVALID_INPUT", set({ ...calendar, holidays: ["01/10/2030"] }), /holidays\.0/);
  await fails("INVALID_INPUT", set({ ...calendar, holidays: ["2030-09-28"] }), /also a holiday/);
  await server.restart();
  assert.deepEqual(await admin.query(`{ calendar ${select} }`), calendar);
});

journey("the audit log is filtered, and exported with no formula in it", async (server) => {
  const tenant = await server.tenant();
  const [eve, ann] = [await tenant.user("=1+1", "admin"), await tenant.user("ann")];
  await eve.query(`mutation { createRole(name: "@SUM(A1);-2") { name } }`);
  const usernames = Array.from({ length: 1500 }, (_, at) => `user${at}`);
  await tenant.admin.mutate("importUsers", { text: ["username", ...usernames].join("\n") }, "created");

  const query = "query($filter: AuditFilter) { auditLog(filter: $filter, first: 3) { nodes { action at } } }";
  const actions = async (filter) => (await eve.query(query, { filter })).nodes.map(({ action }) => action);
  assert.deepEqual(await actions({ actorId: eve.id }), ["role.created"]);
  assert.deepEqual(await actions({ action: "user", subject: ann.id }), ["user.created"]);
  assert.deepEqual([await actions({ action: "use" }), await actions({ forced: true })], [[], []]);
  const [{ at }] = (await eve.query(query, { filter: { action: "role.created" } })).nodes;
  assert.deepEqual(await actions({ action: "role", since: at }), ["role.created"]);
  assert.deepEqual(await actions({ action: "role", before: at }), []);

  const download = (client, query = "") =>
    fetch(`${server.url}/audit.csv?${query}`, { headers: { authorization: `Bearer ${client.token}` } });
  const lines = async (response) => (await response.text()).trimEnd().split("\r\n");
  const [header, row, ...more] = await lines(await download(eve, "action=role"));
  assert.deepEqual([header, more], ["id,at,actor_id,actor,action,subject,forced,detail,api_key_id", []]);
  assert.ok(row.endsWith(`,${eve.id},'=1+1,role.created,'@SUM(A1);'-2,false,{},`), row);
  assert.equal(new Set(await lines(await download(eve, "action=user.created"))).size, 1 + 1500 + 3);
  assert.deepEqual(await actions({ action: "audit" }), ["audit.exported", "audit.exported"]);
  const refused = [download(server.anonymous), download(ann), download(eve, "since=yesterday"), download(eve, "who=1")];
  assert.deepEqual(
    (await Promise.all(refused)).map(({ status }) => status),
    [401, 403, 400, 400],
  );
  assert.equal((await lines(await download((await server.tenant()).admin, "action=role"))).length, 1);
});

journey(
  "behind a proxy, one caller's guesses do not lock out the account's owner",
  async (server) => {
    const { slug } = await server.tenant();
    const signIn = async (forwardedFor, password) => {
      const query = "mutation($input: SignInInput!) { signIn(input: $input) { expiresAt } }";
      const body = JSON.stringify({ query, variables: { input: { tenant: slug, username: "boss", password } } });
      const headers = { "content-type": "application/json", "x-forwarded-for": forwardedFor };
      const { errors } = await (await fetch(`${server.url}/graphql`, { method: "POST", headers, body })).json();
      return errors?.[0].extensions.code ?? "ok";
    };
    for (const [proxies, owner] of [
      ["0", "LIMIT_EXCEEDED"],
      ["1", "ok"],
    ]) {
      server.env.STEPWELL_PROXIES = proxies;
      await server.restart();
      for (let guess = 0; guess < 10; guess++) await signIn(`198.51.100.${guess}, 192.0.2.1`, "a wrong guess");
      assert.equal(await signIn("192.0.2.1", PASSWORD), "LIMIT_EXCEEDED");
      assert.equal(await signIn("192.0.2.1, 192.0.2.2", PASSWORD), owner);
    }
  },
  { on: "sqlite" },
);

journey("the operator's password is reset from the command line", async (server) => {
  const operator = await server.operator();
  await server.kill();
  const storage = server.databaseUrl ? ["--database-url", server.databaseUrl] : ["--data", server.data];
  assert.equal(stepwell(["reset-operator-password", "--data", `${server.data}-mistyped`]).status, 2);
  const [, password] = /only this once: (\S+)/.exec(stepwell(["reset-operator-password", ...storage]).stdout);
  await server.start();
  await fails("UNAUTHENTICATED", operator.query("{ me { id } }"));
  await fails("UNAUTHENTICATED", server.anonymous.signIn(undefined, "operator"));
  const { nodes } = await (
    await server.anonymous.signIn(undefined, "operator", password)
  ).query("{ auditLog { nodes { action } } }");
  assert.deepEqual(nodes, [{ action: "user.password_set" }]);
});
