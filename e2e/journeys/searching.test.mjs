// Finding tasks and requests, and learning what may be done with them.

import assert from "node:assert/strict";
import { fails, journey } from "../harness/index.mjs";
import { all, count, line, look, start, taskIds } from "../harness/processes.mjs";

const field = (type, key, settings) => ({ type, key, ...settings });
const ASK = { id: "ask", components: [field("number", "amount"), field("textfield", "purpose")] };
const SHOWN = { id: "shown", components: [field("textfield", "purpose", { readonly: true })] };
const review = { id: "review", name: "Check it", type: "userTask", form: SHOWN, candidateGroups: "desk" };

function claim(key, ...steps) {
  const model = line(key, [{ id: "start", type: "startEvent", form: ASK }, ...steps])[`${key}.json`];
  return { [`${key}.json`]: { ...model, title: "Claim for ${purpose}", number: `${key.toUpperCase()}-{000}` } };
}

async function office(server, models) {
  const tenant = await server.tenant();
  const people = { admin: tenant.admin, ann: await tenant.user("ann"), bo: await tenant.user("bo", "desk") };
  people.cy = await tenant.user("cy", "hr");
  await tenant.admin.deploy(models);
  return people;
}

const ask = (client, process, amount, purpose) => start(client, process, { variables: { amount, purpose } });
const found = async (client, filter) =>
  (await all((page) => client.query(`{ instances(filter: {${filter}}, ${page} }`), "id", 2)).map(({ id }) => id);
const first = (request) => request.waits[0].id;

journey("an inbox is searched and filtered, and decisions are listed latest first", async (server) => {
  const late = { ...review, dueDate: "2001-01-01T00:00:00Z" };
  const { admin, ann, bo, cy } = await office(server, { ...claim("exp", review), ...claim("old", late) });
  const [taxi, hotel, lunch] = [
    first(await ask(ann, "exp", 30, "Taxi")),
    first(await ask(cy, "exp", 900, "Hotel in Köln")),
    first(await ask(ann, "old", 12, "Lunch")),
  ];
  const inbox = (filter) => taskIds(bo, `inbox: true, ${filter}`);
  assert.deepEqual(await inbox('search: "KÖLN claim"'), [hotel]);
  assert.deepEqual(await inbox('search: "ann check"'), [taxi, lunch]);
  assert.deepEqual(await inbox('search: "exp-002"'), [hotel]);
  assert.deepEqual(await inbox('search: "%"'), []);
  assert.deepEqual(await inbox('process: "exp"'), [taxi, hotel]);
  assert.deepEqual(await inbox("overdue: true"), [lunch]);
  assert.deepEqual(await taskIds(admin, "overdue: true"), [lunch]);
  assert.deepEqual(await taskIds(cy, "overdue: true"), []);
  assert.equal(await bo.query("{ inboxCount }"), 3);

  for (const id of [hotel, lunch, taxi]) await bo.mutate("completeTask", { id });
  const later = [first(await ask(ann, "exp", 1, "Pen"))];
  await bo.mutate("completeTask", { id: later[0] });
  assert.deepEqual(await taskIds(bo, "done: true"), [...later, taxi, lunch, hotel]);
  assert.deepEqual(await taskIds(bo, 'done: true, process: "old"'), [lunch]);
  assert.deepEqual(await taskIds(ann, "done: true"), []);
  assert.deepEqual(await taskIds(admin, "overdue: true"), []);
});

journey("requests are found by their people, their place and their variables", async (server) => {
  const copy = { id: "tell", type: "userTask", copyOnly: true, copyGroups: "hr", form: SHOWN };
  const { admin, ann, bo, cy } = await office(server, claim("exp", review, copy));
  const [taxi, hotel, pen] = [
    await ask(ann, "exp", 30, "Taxi"),
    await ask(ann, "exp", 900.5, "Hotel"),
    await ask(bo, "exp", 2, "Pen"),
  ];
  await bo.mutate("completeTask", { id: first(taxi) });

  assert.deepEqual(await found(ann, "mine: true"), [hotel.id, taxi.id]);
  assert.deepEqual(await found(bo, "mine: true"), [pen.id]);
  assert.equal(await count(ann, "mine: true, status: COMPLETED"), 1);
  assert.deepEqual(await found(cy, "copied: true"), [taxi.id]);
  assert.deepEqual((await look(cy, taxi.id)).variables, { purpose: "Taxi" });
  assert.deepEqual(await found(admin, 'elementId: "review"'), [pen.id, hotel.id]);
  assert.deepEqual(await found(admin, 'search: "hot"'), [hotel.id]);
  assert.deepEqual(await found(admin, 'process: "exp", version: 2'), []);
  assert.deepEqual(await found(admin, "hasIncident: true"), []);
  assert.deepEqual(await found(admin, 'startedBefore: "2001-01-01T00:00:00Z"'), []);
  assert.equal(await count(admin, 'startedSince: "2001-01-01T00:00:00Z", process: "exp", version: 1'), 3);
  await fails("INVALID_INPUT", found(admin, "version: 1"), /needs a `process`/);

  const amount = (comparison, value) => `variables: [{name: "amount", comparison: ${comparison}, value: ${value}}]`;
  assert.deepEqual(await found(admin, amount("AT_LEAST", 30)), [hotel.id, taxi.id]);
  assert.deepEqual(await found(admin, amount("EQUALS", '"900.50"')), [hotel.id]);
  assert.equal(await count(admin, amount("AT_MOST", 30)), 2);
  assert.deepEqual(await found(admin, 'variables: [{name: "purpose", comparison: CONTAINS, value: "AX"}]'), [taxi.id]);
  // The desk's form does not show the amount, so only the searcher's own request can be found by it.
  assert.deepEqual(await found(bo, amount("AT_LEAST", 0)), [pen.id]);
});

journey("someone with many involvements pages through all of them", async (server) => {
  const { ann, bo } = await office(server, claim("exp", review));
  const one = 'startInstance(input: {process: "exp", variables: {amount: 1, purpose: "Pen"}}) { id }';
  const needle = await ask(ann, "exp", 1, "Needle");
  const fifty = `mutation { ${Array.from({ length: 50 }, (_, at) => `s${at}: ${one}`).join(" ")} }`;
  await Promise.all(Array.from({ length: 21 }, () => ann.query(fifty)));
  const ids = await all((page) => bo.query(`{ instances(${page} }`), "id", 400);
  assert.equal(new Set(ids.map(({ id }) => id)).size, 1051);
  assert.equal(await count(bo, ""), 1051);
  assert.deepEqual(await found(ann, 'mine: true, search: "needle"'), [needle.id]);
  assert.deepEqual(await taskIds(bo, 'inbox: true, search: "needle"'), [first(needle)]);
  assert.equal(await bo.query("{ inboxCount }"), 100);
});

journey("each person is offered what they may do, and no more", async (server) => {
  const steps = [
    { ...review, outcomes: ["approve", "reject"] },
    { ...review, id: "second", candidateGroups: "hr" },
  ];
  const { admin, ann, bo, cy } = await office(server, claim("exp", ...steps));
  const request = await ask(ann, "exp", 30, "Taxi");
  const task = (client, id, select = "actions") => client.query(`{ task(id: "${id}") { ${select} } }`);
  const offered = async (client) => (await look(client, request.id, "actions")).actions;
  const signers = ["ADD_SIGNER_BEFORE", "ADD_SIGNER_AFTER", "ADD_SIGNER_ALONGSIDE"];

  assert.deepEqual(await task(bo, first(request), "actions approvingOutcome"), {
    actions: ["COMPLETE", "CLAIM", "RETURN", "ASSIGN", "DELEGATE", ...signers, "COPY"],
    approvingOutcome: "approve",
  });
  assert.deepEqual((await task(admin, first(request))).actions, ["RETURN", "ASSIGN", "OVERRIDE"]);
  assert.deepEqual((await task(ann, first(request))).actions, []);
  assert.deepEqual(await offered(ann), ["CANCEL", "RECALL", "NUDGE"]);
  assert.deepEqual(await offered(bo), []);

  await bo.mutate("completeTask", { id: first(request), outcome: "approve" });
  assert.deepEqual(await offered(ann), ["CANCEL", "NUDGE"]);
  assert.deepEqual((await task(bo, first(request))).actions, ["TAKE_BACK"]);
  const seen = await look(bo, request.id, "visited form history { nodes { kind elementName } }");
  assert.equal(seen.form.id, "shown");
  assert.ok(["start", "review", "second"].every((id) => seen.visited.includes(id)) && !seen.visited.includes("end"));
  assert.equal(seen.history.nodes.find(({ kind }) => kind === "TASK_COMPLETED").elementName, "Check it");

  await cy.mutate("completeTask", { id: first(seen) });
  assert.deepEqual([await offered(ann), (await task(bo, first(request))).actions], [[], []]);
});
