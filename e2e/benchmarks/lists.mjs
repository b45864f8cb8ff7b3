// The lists of work that is open, people, and what administrators set up.

import { inParallel, startAll } from "../harness/crowds.mjs";
import { dmn } from "../harness/decisions.mjs";
import { act, line } from "../harness/processes.mjs";
import { tableFile } from "../harness/tables.mjs";
import { timeList } from "./runner/paging.mjs";

/** People and instances for each thing that an administrator sets up. */
const PER_SETTING = 50;
const CLIENTS = 8;
const BRANCHES = [
  { id: "review", type: "userTask", assignee: "clerk", dueDate: "2020-01-01" },
  { id: "work", type: "serviceTask", topic: "work" },
  { id: "fail", type: "scriptTask", script: 'throw "out of stock";' },
];
const BUSY = {
  key: "busy",
  nodes: [
    { id: "start", type: "startEvent" },
    { id: "tell", type: "scriptTask", script: 'emit("opened", #{});' },
    ...BRANCHES,
    { id: "end", type: "endEvent" },
  ],
  flows: [
    { from: "start", to: "tell" },
    ...BRANCHES.flatMap(({ id }) => [
      { from: "tell", to: id },
      { from: id, to: "end" },
    ]),
  ],
};

async function setUp(admin, at) {
  const [key, rules] = [`item${at}`, [["-", "1"]]];
  await admin.deploy({
    ...line(key, [{ id: "step", type: "task" }]),
    ...tableFile({ key, columns: [{ name: "code" }] }),
    [`${key}.dmn`]: dmn({ id: key, inputs: [["n", "integer"]], outputs: [["out", "integer"]], rules }),
  });
  await admin.mutate("createApiKey", { name: key, scopes: ["VIEW"] }, "secret");
  await admin.mutate("saveModelDraft", { key, resources: [{ name: "draft.json", content: "{}" }] }, "key");
  await admin.mutate("saveReportView", { name: key, report: { process: key } });
}

export default {
  size: 500,
  unit: "open instances and people",
  async run(bench, size) {
    const tenant = await bench.server.tenant();
    const [{ admin }, clerk, few] = [tenant, await tenant.user("clerk"), Math.ceil(size / PER_SETTING)];
    const people = Array.from({ length: size }, (_, at) => `user${at},Person ${at},team${at % few},Unit ${at % few}`);
    await admin.mutate("importUsers", { text: ["username,name,roles,department", ...people].join("\n") }, "created");
    await inParallel(CLIENTS, few, (at) => setUp(admin, at));
    await admin.deploy({ "busy.json": BUSY }, { force: true });
    const ids = await startAll(admin, size, () => ({ process: "busy" }));
    const [department] = (await admin.query("{ departments(first: 1) { nodes { id } } }")).nodes;
    await inParallel(CLIENTS, few, (at) => act(admin, "nudge", ids[at]));

    const [inTeam, sifts] = [Math.ceil(size / few), true];
    const lists = {
      Jobs: { list: "jobs", total: size, select: "id topic instance { number }" },
      "Jobs, of a topic": { list: "jobs", filter: 'filter: {topic: "work"}', total: size },
      "Jobs, of an instance": { list: "jobs", filter: `filter: {instanceId: "${ids[0]}"}`, total: 1 },
      Incidents: { list: "incidents", total: size, select: "id message instance { number }" },
      "Incidents, of a process": { list: "incidents", filter: 'filter: {process: "busy"}', total: size },
      "Incidents, of an instance": { list: "incidents", filter: `filter: {instanceId: "${ids[0]}"}`, total: 1 },
      "Instances, with an incident": { list: "instances", filter: "filter: {hasIncident: true}", total: size },
      "Instances, at a step": { list: "instances", filter: 'filter: {elementId: "review"}', total: size },
      "Instances, with their tasks, waits and history": {
        list: "instances",
        select:
          "tasks(first: 5) { nodes { id } } waits(first: 5) { nodes { id } } history(first: 5) { nodes { kind } }",
        total: size,
      },
      "Tasks, overdue": { list: "tasks", filter: "filter: {overdue: true}", total: size },
      "Tasks, in an inbox": { list: "tasks", filter: "filter: {inbox: true}", total: size, client: clerk },
      Notifications: { list: "notifications", total: few, client: clerk },
      "Notifications, unread": { list: "notifications", filter: "onlyUnread: true", total: few, client: clerk },
      "Emitted events": { list: "emittedEvents", total: size },
      Users: { list: "users", total: size + 2, select: "id roles department { path } manager { id }" },
      "Users, enabled": { list: "users", filter: "filter: {enabled: true}", total: size + 2 },
      "Users, of a role": { list: "users", filter: 'filter: {role: "team0"}', total: inTeam },
      "Users, of a department": { list: "users", filter: `filter: {departmentId: "${department.id}"}`, total: inTeam },
      "Users, by a word": { list: "users", filter: 'filter: {search: "clerk"}', total: 1, sifts },
      "Colleagues, by a word": { list: "people", filter: 'search: "clerk"', total: 1, sifts, client: clerk },
      Roles: { list: "roles", total: few + 1, select: "name held" },
      Departments: { list: "departments", total: few, select: "path" },
      Processes: { list: "processes", total: few + 1, select: "key openInstances startable" },
      Decisions: { list: "decisions", total: few, select: "key" },
      Tables: { list: "tables", total: few, select: "key rowCount" },
      Drafts: { list: "modelDrafts", total: few, select: "key" },
      "Report views": { list: "reportViews", total: few },
      "API keys": { list: "apiKeys", total: few },
      "Audit log, of an action": { list: "auditLog", filter: 'filter: {action: "api_key.created"}', total: few },
    };
    for (const [name, list] of Object.entries(lists)) await timeList(bench, name, { client: admin, ...list });
  },
};
