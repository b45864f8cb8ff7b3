// A row for each GraphQL operation. A new operation needs one here.
//
//   args         Gives the arguments, from the `Office`. It is called afresh after each mutation that succeeds.
//   expect       From callers' names to "ok", "nothing" (null or an empty list) or an error's code. Later keys win.
//   audit        For a mutation: the action that the audit log has after an administrator has called it, or null.
//   select       The fields to ask for, if it matters.
//   endsSession  Each caller signs in anew for it.

import assert from "node:assert/strict";
import { PASSWORD, eventually } from "../../harness/index.mjs";
import { finished, retireVersion, startMany, startMigration } from "../../harness/batches.mjs";
import { dmn } from "../../harness/decisions.mjs";
import { erase } from "../../harness/lifecycle.mjs";
import { act, line } from "../../harness/processes.mjs";
import { BALANCES, saveRow, tableFile } from "../../harness/tables.mjs";
import { MODEL } from "./office.mjs";

const ANYONE = { others: "ok" };
const SIGNED_IN = { others: "ok", anonymous: "UNAUTHENTICATED" };
const MEMBERS = { ...SIGNED_IN, operator: "FORBIDDEN" };
const only = (names) => ({ others: "FORBIDDEN", anonymous: "UNAUTHENTICATED", [names]: "ok" });
/** The foreigner does it in their own tenant. */
const ADMINS = only("admin foreigner");
const ADMIN_BY_ID = { ...only("admin"), foreigner: "NOT_FOUND" };

/** For what takes a session of one's own. */
const NO_KEYS = { "workerKey operatingKey actingKey adminKey": "FORBIDDEN" };
/** For what a key does only as an administrator or for a user. */
const NO_PLAIN_KEYS = { "workerKey operatingKey": "FORBIDDEN" };

const UNINVOLVED = "foreigner stranger neighbour designer";
const READERS = { ...MEMBERS, [UNINVOLVED]: "nothing" };
/** Those who cannot read the request are not told that it exists. */
const onRequest = (names) => ({ ...only(names), [UNINVOLVED]: "NOT_FOUND" });
const SUPERVISORS = onRequest("supervisor admin");
/** The user whom these operations name is not in the foreigner's tenant. */
const ASSIGNEE = { ...onRequest("assignee"), foreigner: "INVALID_INPUT" };
const STARTERS = { ...only("neighbour admin"), foreigner: "NOT_FOUND" };
const WORK_LIST = { ...only("supervisor admin"), "foreigner neighbour": "nothing" };

/** Arguments from the running request. */
const from = (make) => async (office) => make(await office.request(), office);
const input = (make) => from(async (request, office) => ({ input: await make(request, office) }));
const named = (make) => async (office) => ({ input: await make(office.name(), office) });

const newUser = async (name, { admin }) => (await admin.mutate("createUser", { username: name })).id;
const spareTenant = async ({ server }) => ({ slug: (await server.tenant()).slug });
const given = (input) => () => ({ input });
async function invitationToken(office) {
  const { url } = await office.admin.mutate("inviteUser", { id: await newUser(office.name(), office) }, "url");
  return new URL(url).hash.slice(1);
}
const MAIL_TEMPLATE = { kind: "COPY", language: "EN", subject: "{{ title }}", text: "{{ link }}", html: "" };
/** With an id that the foreigner's tenant has not reached. */
async function newDepartment(name, { admin }) {
  await admin.mutate("createDepartment", { name: `${name}-spacer` });
  return (await admin.mutate("createDepartment", { name })).id;
}
const period = (deputy, owner) => ({ deputy, owner, startsAt: "2999-01-01T00:00:00Z", endsAt: "2999-02-01T00:00:00Z" });
const resources = (name) => [{ name: "case.json", content: JSON.stringify({ ...MODEL, name }) }];
const DESIGNERS = only("designer neighbour admin foreigner");
const TABLE = { id: "rate", inputs: [["1", "integer"]], outputs: [["rate", "integer"]], rules: [["-", "2"]] };
const decision = ({ admin }) => admin.deploy({ "rate.dmn": dmn(TABLE) }).then(() => ({ key: TABLE.id }));
/** Its readers are the viewers, its editors the supervisors, and it is given to the designer's process. */
const GUARDED = { ...BALANCES, readers: ["viewers"], editors: ["supervisors"], processes: ["case"] };
const TABLE_READERS = {
  ...MEMBERS,
  others: "nothing",
  "viewer supervisor designer admin": "ok",
  "migrator operatingKey": "nothing",
};
const TABLE_EDITORS = {
  ...MEMBERS,
  others: "NOT_FOUND",
  "viewer designer": "FORBIDDEN",
  "supervisor admin": "ok",
  "migrator operatingKey": "NOT_FOUND",
};
/** Arguments, once the table has a fresh row. */
const withRow = (make) => async (office) => {
  await office.admin.deploy(tableFile(GUARDED));
  return make((await saveRow(office.admin, "balances", { employee: office.name(), days: 1 })).key, office);
};
const SHEET = withRow((key) => ({ input: { table: "balances", text: `employee,days\n${key},2` } }));
const rule = ({ admin }) => admin.deploy({ "one.rhai": "fn one() { 1 }" });
const modelDraft = async ({ admin }) =>
  (await admin.query('{ modelDraft(key: "case") { key revision } }')) ??
  admin.mutate("saveModelDraft", { key: "case", resources: resources("draft") }, "key revision");

const REPORT = { report: { process: "case" } };
const REPORTERS = { ...MEMBERS, foreigner: "NOT_FOUND" };
const sharedView = ({ admin }) => admin.mutate("saveReportView", { ...REPORT, name: "All", shared: true });

const NO_EVENTS = { events: ["emitted.never"] };
/** The server itself receives the pings. */
const webhook = ({ server }) => ({ url: `${server.url}/readyz`, ...NO_EVENTS });
const newWebhook = async (office) => (await office.admin.mutate("createWebhook", webhook(office))).id;
const inbound = (name) => ({ name, action: "PUBLISH_MESSAGE", target: "news" });
const newInbound = async (office) => (await office.admin.mutate("createInboundWebhook", inbound(office.name()))).id;
const newFeed = async ({ admin }) => (await admin.mutate("createEventFeed", NO_EVENTS)).id;
const byId = (make) => async (office) => ({ id: await make(office) });
const inputById = (make) => async (office) => ({ input: { id: await make(office) } });
const ADMIN_READS = { ...only("admin"), foreigner: "nothing" };

/** A new version of the process, which is no longer the latest and has no instance. */
async function oldVersion(office) {
  const deploy = () => office.admin.deploy({ "case.json": { ...MODEL, name: office.name() } });
  const [{ version }] = (await deploy()).processes;
  await deploy();
  return { process: "case", version };
}
async function emptyPlan(office) {
  const { version } = await oldVersion(office);
  return { process: "case", fromVersion: version, toVersion: version + 1 };
}
/** A plan whose script keeps a batch busy, and then fails, so that its instances serve again. */
async function slowPlan(office) {
  await startMany(office.admin, "case", 30);
  const { version } = await office.admin.query(`{ process(key: "case") { version } }`);
  await office.admin.deploy({ "case.json": { ...MODEL, name: office.name() } });
  return { process: "case", fromVersion: version, toVersion: version + 1, script: "loop {}" };
}
const runningBatch = async (office) => ({
  id: (await startMigration(office.admin, (office.slowPlan ??= await slowPlan(office)))).id,
});
const pausedBatch = async (office) => act(office.admin, "pauseBatch", (await runningBatch(office)).id);
/** The end of a batch is audited, and must not pass for the trace of a later caller. */
const atRest = (make) => async (office) => {
  const statuses = async () =>
    (await office.admin.query("{ batches { nodes { status } } }")).nodes.map(({ status }) => status);
  await eventually(async () => assert.ok(!(await statuses()).includes("RUNNING")));
  return make(office);
};
const finishedBatch = async (office) => ({
  id: (await finished(office.admin, await startMigration(office.admin, await emptyPlan(office)))).id,
});
const STEWARDS = { ...only("designer migrator admin"), foreigner: "NOT_FOUND" };
const MIGRATORS = { ...only("migrator admin"), foreigner: "NOT_FOUND" };
const BATCH_READERS = { ...only("migrator supervisor admin"), "foreigner neighbour": "nothing" };
const BATCH_STEERERS = { ...MIGRATORS, neighbour: "NOT_FOUND" };
const REPAIRERS = { ...only("supervisor admin"), "foreigner neighbour": "NOT_FOUND" };
const EDIT = [{ type: "EDIT_VARIABLES", set: { amount: 1 } }];
const secret = (office) => ({ name: office.name().replace("-", "_"), value: "hidden", hosts: [office.server.url] });
const newSecret = (office) => office.admin.mutate("setSecret", secret(office), "name");
const connection = (office) => ({ name: office.name(), baseUrl: office.server.url, authentication: "NONE" });
const newConnection = (office) => office.admin.mutate("setHttpConnection", connection(office), "name");

async function erasable(office) {
  const confirmation = `leaver-${office.name()}`;
  return { input: { userId: await newUser(confirmation, office) }, confirmation };
}
async function newErasure(office) {
  const { input, confirmation } = await erasable(office);
  return { id: (await erase(office.admin, input, confirmation)).id };
}

export const OPERATIONS = {
  // Sessions
  signIn: {
    args: ({ tenant }) => ({ input: { tenant: tenant.slug, username: "stranger", password: PASSWORD } }),
    expect: ANYONE,
    audit: null,
  },
  refreshSession: {
    async args({ anonymous, tenant }) {
      const credentials = { tenant: tenant.slug, username: "stranger", password: PASSWORD };
      return { input: await anonymous.mutate("signIn", credentials, "refreshToken") };
    },
    expect: ANYONE,
    audit: null,
  },
  signOut: { expect: { ...SIGNED_IN, ...NO_KEYS }, endsSession: true, audit: null },
  changePassword: {
    args: () => ({ input: { currentPassword: PASSWORD, newPassword: PASSWORD } }),
    expect: { ...SIGNED_IN, ...NO_KEYS },
    audit: "user.password_changed",
  },
  me: { expect: SIGNED_IN },

  // API keys
  apiKey: { args: () => ({ id: "1" }), expect: { ...only("admin"), ...NO_KEYS, foreigner: "nothing" } },
  apiKeys: { expect: { ...only("admin"), ...NO_KEYS, foreigner: "nothing" } },
  createApiKey: {
    args: named((name) => ({ name, scopes: ["VIEW"] })),
    expect: { ...ADMINS, ...NO_KEYS },
    audit: "api_key.created",
  },
  revokeApiKey: {
    args: async ({ tenant }) => ({ id: (await tenant.key({ scopes: ["VIEW"] })).id }),
    expect: { ...ADMIN_BY_ID, ...NO_KEYS },
    audit: "api_key.revoked",
  },

  // Other ways of signing in. Those that need a provider succeed in oidc.test.mjs.
  inviteUser: {
    args: named(async (name, office) => ({ id: await newUser(name, office) })),
    expect: ADMIN_BY_ID,
    audit: "user.invited",
  },
  invitation: { args: async (office) => ({ token: await invitationToken(office) }), expect: ANYONE },
  acceptInvitation: {
    args: given({ token: "spent", password: PASSWORD }),
    expect: { others: "UNAUTHENTICATED" },
    audit: "user.invitation_accepted",
  },
  requestPasswordReset: {
    args: named((username, { tenant }) => ({ tenant: tenant.slug, username })),
    expect: ANYONE,
    audit: null,
  },
  resetPassword: {
    args: given({ token: "spent", password: PASSWORD }),
    expect: { others: "UNAUTHENTICATED" },
    audit: "user.password_reset",
  },
  signInOptions: { args: ({ tenant }) => ({ tenant: tenant.slug }), expect: ANYONE },
  beginOidcSignIn: { args: given({ tenant: "nowhere" }), expect: { others: "NOT_FOUND" }, audit: null },
  finishOidcSignIn: { args: given({ code: "", binding: "" }), expect: { others: "UNAUTHENTICATED" }, audit: null },
  oidcSettings: { expect: { ...ADMINS, "admin foreigner": "nothing" } },
  setOidcSettings: {
    args: given({ name: "Provider", issuer: "no URL", clientId: "stepwell" }),
    expect: { ...ADMINS, ...NO_KEYS, "admin foreigner": "INVALID_INPUT" },
    audit: "oidc.set",
  },
  removeOidcSettings: { expect: { ...ADMINS, ...NO_KEYS }, audit: "oidc.removed" },

  // Mail. What needs a server succeeds in mail-delivery.test.mjs.
  preferences: { expect: SIGNED_IN },
  updatePreferences: { args: given({ language: "EN" }), expect: { ...SIGNED_IN, ...NO_KEYS }, audit: null },
  mailSettings: { expect: ADMINS },
  setMailLanguage: { args: given({ language: "EN" }), expect: ADMINS, audit: "mail.language_set" },
  setSmtpServer: {
    args: given({ host: "", from: "nobody" }),
    expect: { ...ADMINS, ...NO_KEYS, "admin foreigner": "INVALID_INPUT" },
    audit: "mail.server_set",
  },
  removeSmtpServer: { expect: { ...ADMINS, ...NO_KEYS }, audit: "mail.server_removed" },
  sendTestMail: { args: given({ to: "ann@example.com" }), expect: ADMINS, audit: "mail.tested" },
  mailLog: {
    args: async ({ admin }) => void (await admin.mutate("sendTestMail", { to: "ann@example.com" })),
    expect: { ...ADMINS, foreigner: "nothing" },
  },
  retryMail: {
    args: async ({ admin }) => ({ input: await admin.mutate("sendTestMail", { to: "ann@example.com" }) }),
    expect: ADMIN_BY_ID,
    audit: "mail.retried",
  },
  mailTemplates: { expect: ADMINS },
  previewMailTemplate: { args: given(MAIL_TEMPLATE), expect: ADMINS },
  setMailTemplate: { args: given(MAIL_TEMPLATE), expect: ADMINS, audit: "mail.template_set" },
  resetMailTemplate: { args: given({ kind: "COPY", language: "EN" }), expect: ADMINS, audit: "mail.template_reset" },

  // Tenants
  tenant: { expect: MEMBERS },
  tenants: { expect: only("operator") },
  createTenant: {
    args: named((slug) => ({ slug, name: slug, adminUsername: "boss", adminPassword: PASSWORD })),
    expect: only("operator"),
    audit: "tenant.created",
  },
  tenantBySlug: { args: ({ tenant }) => ({ slug: tenant.slug }), expect: only("operator") },
  setTenantLimits: {
    args: ({ abroad }) => ({ slug: abroad.slug, limits: { runningInstances: 1_000_000 } }),
    expect: only("operator"),
    audit: "tenant.limits_set",
  },
  suspendTenant: { args: spareTenant, expect: only("operator"), audit: "tenant.suspended" },
  resumeTenant: {
    async args(office) {
      const { slug } = await spareTenant(office);
      return office.operator.query(`mutation { suspendTenant(slug: "${slug}") { slug } }`);
    },
    expect: only("operator"),
    audit: "tenant.resumed",
  },
  deleteTenant: {
    args: (office) => spareTenant(office).then(({ slug }) => ({ slug, confirmation: slug })),
    expect: only("operator"),
    audit: "tenant.deleted",
  },
  tenantDeletion: {
    args: ({ tenant }) => ({ slug: tenant.slug }),
    expect: { ...only("operator"), operator: "nothing" },
  },
  updateTenant: { args: named((name) => ({ name })), expect: ADMINS, audit: "tenant.updated" },
  calendar: { expect: MEMBERS },
  setCalendar: { args: () => ({ input: { workdays: ["MONDAY"] } }), expect: ADMINS, audit: "tenant.calendar_set" },
  auditLog: { expect: only("admin foreigner operator") },

  // Retention and erasure
  retention: { expect: ADMINS },
  retentionPreview: { args: given({ enabled: false, days: 1 }), expect: { ...ADMINS, foreigner: "nothing" } },
  setRetention: { args: given({ enabled: false }), expect: ADMINS, audit: "retention.set" },
  erasurePreview: { args: ({ former }) => ({ input: { userId: former.id } }), expect: ADMIN_BY_ID },
  erase: { args: erasable, expect: ADMIN_BY_ID, audit: "user.erased" },
  erasure: { args: newErasure, expect: { ...only("admin"), foreigner: "nothing" } },
  erasures: {
    args: (office) => newErasure(office).then(() => ({})),
    expect: { ...ADMINS, foreigner: "nothing" },
  },

  // People
  user: { args: ({ former }) => ({ id: former.id }), expect: { ...only("admin"), foreigner: "nothing" } },
  users: { expect: ADMINS },
  people: { args: () => ({ search: "former" }), expect: { ...MEMBERS, ...NO_PLAIN_KEYS, foreigner: "nothing" } },
  createUser: { args: named((username) => ({ username })), expect: ADMINS, audit: "user.created" },
  updateUser: {
    args: named(async (name, office) => ({ id: await newUser(name, office), roles: ["admin"] })),
    expect: { ...ADMIN_BY_ID, ...NO_KEYS },
    audit: "user.roles_changed",
  },
  setPassword: {
    args: named(async (name, office) => ({ userId: await newUser(name, office), password: PASSWORD })),
    expect: ADMIN_BY_ID,
    audit: "user.password_set",
  },
  previewUserImport: { args: named((name) => ({ text: `username\n${name}` })), expect: ADMINS },
  importUsers: { args: named((name) => ({ text: `username\n${name}` })), expect: ADMINS, audit: "users.imported" },
  departments: {
    args: async (office) => void (await newDepartment(office.name(), office)),
    expect: { ...MEMBERS, ...NO_PLAIN_KEYS, foreigner: "nothing" },
  },
  createDepartment: { args: named((name) => ({ name })), expect: ADMINS, audit: "department.created" },
  updateDepartment: {
    args: named(async (name, office) => ({ id: await newDepartment(name, office), name: `${name}-renamed` })),
    expect: ADMIN_BY_ID,
    audit: "department.updated",
  },
  deleteDepartment: {
    args: async (office) => ({ id: await newDepartment(office.name(), office) }),
    expect: ADMIN_BY_ID,
    audit: "department.deleted",
  },
  standIns: {
    args: async ({ admin }) => void (await admin.mutate("nameStandIn", period("viewer", "designer"))),
    expect: { ...MEMBERS, ...NO_PLAIN_KEYS, others: "nothing", "viewer designer": "ok", migrator: "nothing" },
  },
  nameStandIn: {
    args: named(async (name, office) => (await newUser(name, office)) && period(name, "assignee")),
    expect: { ...only("assignee admin"), foreigner: "INVALID_INPUT" },
    audit: "stand_in.named",
  },
  endStandIn: {
    args: ({ former }) => former.mutate("nameStandIn", period("stranger")),
    expect: { ...MEMBERS, ...NO_PLAIN_KEYS, others: "NOT_FOUND", "former stranger admin": "ok" },
    audit: "stand_in.ended",
  },

  // Roles and permissions
  roles: { expect: ADMINS },
  myPermissions: { expect: { ...MEMBERS, "stranger requester candidate assignee former": "nothing" } },
  createRole: { args: (office) => ({ name: office.name() }), expect: ADMINS, audit: "role.created" },
  deleteRole: {
    args: (office) => office.admin.query(`mutation { createRole(name: "${office.name()}") { name } }`),
    expect: ADMIN_BY_ID,
    audit: "role.deleted",
  },
  grantPermission: {
    args: named((role) => ({ role, permission: "VIEW" })),
    expect: ADMINS,
    audit: "role.permission_granted",
  },
  revokePermission: {
    args: named(
      async (role, office) => (await office.grant({ role, permission: "VIEW" })) && { role, permission: "VIEW" },
    ),
    expect: ADMIN_BY_ID,
    audit: "role.permission_revoked",
  },

  // Processes
  processes: { expect: { ...MEMBERS, foreigner: "nothing" } },
  process: {
    args: () => ({ key: "case" }),
    select: "bpmn",
    expect: { ...only("designer admin"), foreigner: "nothing" },
  },
  deploy: {
    args: named((name) => ({ resources: resources(name) })),
    expect: only("designer admin foreigner"),
    audit: "process.deployed",
  },
  checkModel: { args: named((name) => ({ resources: resources(name) })), expect: DESIGNERS },
  convertModel: { args: named((name) => ({ resources: resources(name), to: "BPMN" })), expect: DESIGNERS },
  compareModel: {
    args: named((name) => ({ key: "case", resources: resources(name) })),
    expect: { ...only("designer admin"), foreigner: "NOT_FOUND" },
  },
  checkScript: { args: () => ({ input: { source: "1 +", kind: "SCRIPT" } }), expect: DESIGNERS },
  templates: { expect: DESIGNERS },
  decision: { args: (office) => decision(office), expect: { ...DESIGNERS, foreigner: "nothing" } },
  decisions: { args: (office) => decision(office).then(() => ({})), expect: { ...DESIGNERS, foreigner: "nothing" } },
  evaluateDecision: {
    args: async (office) => ({ input: await decision(office) }),
    expect: { ...DESIGNERS, foreigner: "NOT_FOUND" },
  },
  sharedRule: {
    args: (office) => rule(office).then(() => ({ name: "one" })),
    expect: { ...DESIGNERS, foreigner: "nothing" },
  },
  sharedRules: { args: (office) => rule(office).then(() => ({})), expect: { ...DESIGNERS, foreigner: "nothing" } },
  table: { args: withRow(() => ({ key: "balances" })), expect: TABLE_READERS },
  tables: { args: withRow(() => ({})), expect: TABLE_READERS },
  tableRows: { args: withRow(() => ({ table: "balances" })), expect: { ...TABLE_EDITORS, "viewer designer": "ok" } },
  previewTableImport: { args: SHEET, expect: TABLE_EDITORS },
  importTableRows: { args: SHEET, expect: TABLE_EDITORS, audit: "table.imported" },
  saveTableRow: {
    args: withRow((key) => ({ input: { table: "balances", key, values: { days: 2 } } })),
    expect: TABLE_EDITORS,
    audit: "row.updated",
  },
  deleteTableRows: {
    args: withRow((key) => ({ input: { table: "balances", keys: [key] } })),
    expect: TABLE_EDITORS,
    audit: "rows.deleted",
  },
  deleteTable: {
    args: ({ admin }) =>
      admin.deploy(tableFile({ ...BALANCES, key: "spare" })).then(() => ({ input: { key: "spare" } })),
    expect: ADMIN_BY_ID,
    audit: "table.deleted",
  },
  formOptions: {
    args: withRow(async (_, { admin }) => {
      const form = { components: [{ type: "select", key: "who", properties: { table: "balances" } }] };
      await admin.deploy(line("picking", [{ id: "start", type: "startEvent", form }]));
      return { input: { process: "picking", field: "who" } };
    }),
    expect: { ...MEMBERS, foreigner: "NOT_FOUND", ...NO_PLAIN_KEYS },
  },
  roleNames: { expect: DESIGNERS },
  modelDraft: {
    args: async (office) => ({ key: (await modelDraft(office)).key }),
    expect: { ...only("designer admin"), foreigner: "nothing" },
  },
  modelDrafts: {
    args: (office) => modelDraft(office).then(() => ({})),
    expect: { ...only("designer admin"), "foreigner neighbour": "nothing" },
  },
  saveModelDraft: {
    args: async (office) => ({ input: { ...(await modelDraft(office)), resources: resources("draft") } }),
    expect: { ...only("designer admin"), foreigner: "CONFLICT" },
    audit: null,
  },
  discardModelDraft: {
    args: async (office) => ({ input: await modelDraft(office) }),
    expect: { ...only("designer admin"), foreigner: "NOT_FOUND" },
    audit: "draft.discarded",
  },
  dashboard: { args: () => ({ process: "case" }), expect: only("viewer supervisor admin foreigner") },
  bundle: { expect: ADMIN_READS },
  deployBundle: {
    args: named((name) => ({ resources: resources(name) })),
    expect: only("designer admin foreigner"),
    audit: "bundle.deployed",
  },
  reportFields: { args: () => REPORT.report, expect: REPORTERS },
  reportRows: { args: from(() => REPORT), expect: { ...REPORTERS, "stranger neighbour designer": "nothing" } },
  reportTotals: { args: () => REPORT, expect: REPORTERS },
  reportViews: {
    args: (office) => sharedView(office).then(() => ({})),
    expect: { ...MEMBERS, others: "nothing", "viewer supervisor admin": "ok" },
  },
  saveReportView: {
    args: given({ ...REPORT, name: "All", shared: true }),
    expect: only("viewer supervisor admin foreigner"),
    audit: "report.saved",
  },
  deleteReportView: {
    args: sharedView,
    expect: { ...only("admin"), others: "NOT_FOUND", "operator viewer supervisor": "FORBIDDEN" },
    audit: "report.deleted",
  },
  inboxCount: { expect: MEMBERS },
  rehearse: {
    args: () => ({
      input: { scenarios: JSON.stringify({ scenarios: [{ name: "Starts", steps: [{ start: "case" }] }] }) },
    }),
    expect: only("designer admin foreigner"),
  },
  doctor: { expect: ADMINS },

  // Instances
  instance: { args: from(({ id }) => ({ id })), expect: READERS },
  instances: { args: from(() => ({})), expect: READERS },
  startInstance: { args: () => ({ input: { process: "other" } }), expect: STARTERS, audit: null },
  cancelInstance: {
    args: input(({ id }) => ({ id })),
    expect: onRequest("requester supervisor admin"),
    audit: "instance.cancelled",
  },
  suspendInstance: { args: from(({ id }) => ({ id })), expect: SUPERVISORS, audit: "instance.suspended" },
  resumeInstance: {
    args: from(({ id }, { admin }) => act(admin, "suspendInstance", id)),
    expect: SUPERVISORS,
    audit: "instance.resumed",
  },
  setVariables: {
    args: input(({ id }) => ({ instanceId: id, variables: { amount: 1 } })),
    expect: SUPERVISORS,
    audit: "instance.variables_set",
  },

  // Tasks
  task: { args: from(({ review }) => ({ id: review })), expect: READERS },
  tasks: { args: from(() => ({})), expect: READERS },
  completeTask: {
    args: input(({ review }) => ({ id: review, overrideReason: "urgent" })),
    expect: onRequest("assignee supervisor admin"),
    audit: "task.overridden",
  },
  saveTaskDraft: {
    args: async (office) => {
      // An earlier row may have closed the task.
      office.discardRequest();
      return { input: { id: (await office.request()).review, variables: {} } };
    },
    select: "savedAt",
    expect: onRequest("assignee"),
    audit: null,
  },
  saveStartDraft: {
    args: () => ({ input: { process: "case", variables: {} } }),
    select: "savedAt",
    expect: { ...MEMBERS, ...NO_PLAIN_KEYS },
    audit: null,
  },
  claimTask: { args: from(({ pool }) => ({ id: pool })), expect: onRequest("candidate"), audit: null },
  releaseTask: {
    args: from(({ review }) => ({ id: review })),
    expect: onRequest("assignee supervisor admin"),
    audit: "task.released",
  },
  assignTask: {
    args: input(({ review }, { candidate }) => ({ id: review, assigneeId: candidate.id })),
    expect: { ...onRequest("assignee supervisor admin"), foreigner: "INVALID_INPUT" },
    audit: "task.assigned",
  },
  transferTasks: {
    args: input((_, { assignee, former }) => ({ fromId: assignee.id, toId: former.id })),
    expect: { ...only("admin"), foreigner: "INVALID_INPUT" },
    audit: "task.assigned",
  },
  delegateTask: {
    args: input(({ review }, { former }) => ({ id: review, userId: former.id })),
    expect: ASSIGNEE,
    audit: null,
  },
  addSigner: {
    args: input(({ review }, { former }) => ({ id: review, userId: former.id, position: "BEFORE" })),
    expect: ASSIGNEE,
    audit: null,
  },
  copyTask: {
    args: input(({ review }, { former }) => ({ id: review, userIds: [former.id] })),
    expect: ASSIGNEE,
    audit: null,
  },
  returnTask: {
    args: input(({ review }) => ({ id: review, to: "start", comment: "again" })),
    expect: onRequest("assignee supervisor admin"),
    audit: "task.returned",
  },
  takeBackTask: {
    args: input(({ review }, { assignee }) => assignee.mutate("completeTask", { id: review })),
    expect: onRequest("assignee"),
    audit: null,
  },

  // Requests
  previewRoute: { args: () => ({ input: { process: "other" } }), expect: STARTERS },
  addComment: {
    args: input(({ id }) => ({ id, text: "soon?" })),
    expect: { ...MEMBERS, [UNINVOLVED]: "NOT_FOUND" },
    audit: null,
  },
  nudge: { args: from(({ id }) => ({ id })), expect: onRequest("requester"), audit: null },
  recallInstance: { args: input(({ id }) => ({ id })), expect: onRequest("requester"), audit: null },

  notifications: {
    // The request's incident is told to the administrators.
    args: from((_, { admin }) =>
      eventually(async () => assert.ok((await admin.query("{ notifications { nodes { id } } }")).nodes.length)),
    ),
    expect: { ...MEMBERS, others: "nothing", admin: "ok" },
  },
  markNotificationsRead: {
    args: () => ({ input: { ids: ["1"] } }),
    expect: { ...MEMBERS, others: "NOT_FOUND" },
    audit: null,
  },

  // Migrations, repairs and versions
  compareVersions: { args: emptyPlan, expect: STEWARDS },
  previewMigration: { args: async (office) => ({ input: await emptyPlan(office) }), expect: MIGRATORS },
  startMigration: {
    args: atRest(async (office) => ({ input: await emptyPlan(office) })),
    expect: MIGRATORS,
    audit: "migration.started",
  },
  migration: { args: finishedBatch, expect: BATCH_READERS },
  migrations: { args: async (office) => void (await finishedBatch(office)), expect: BATCH_READERS },
  batch: { args: finishedBatch, expect: BATCH_READERS },
  batches: { args: async (office) => void (await finishedBatch(office)), expect: BATCH_READERS },
  pauseBatch: { args: runningBatch, expect: BATCH_STEERERS, audit: "batch.paused" },
  resumeBatch: {
    // The batch that the caller before has resumed is paused again.
    args: async (office) => act(office.admin, "pauseBatch", (office.resumed ??= await runningBatch(office)).id),
    expect: BATCH_STEERERS,
    audit: "batch.resumed",
  },
  cancelBatch: {
    args: async (office) => (await act(office.admin, "pauseBatch", office.resumed.id)) && pausedBatch(office),
    expect: BATCH_STEERERS,
    audit: "batch.cancelled",
  },
  previewRepair: { args: input(({ id }) => ({ instanceIds: [id], actions: EDIT })), expect: REPAIRERS },
  startRepair: {
    args: atRest(input(({ id }) => ({ instanceIds: [id], actions: EDIT }))),
    expect: REPAIRERS,
    audit: "repair.started",
  },
  repairInstance: {
    args: atRest(input(({ id }) => ({ id, actions: EDIT }))),
    expect: SUPERVISORS,
    audit: "instance.repaired",
  },
  retireVersion: {
    args: async (office) => ({ input: await oldVersion(office) }),
    expect: STEWARDS,
    audit: "process.retired",
  },
  reinstateVersion: {
    async args(office) {
      const input = await oldVersion(office);
      return (await retireVersion(office.admin, input)) && { input };
    },
    expect: STEWARDS,
    audit: "process.reinstated",
  },
  deleteVersion: {
    args: async (office) => ({ input: await oldVersion(office) }),
    expect: STEWARDS,
    audit: "process.deleted",
  },

  // Jobs, incidents, timers and events
  jobs: { args: from(() => ({})), select: "nodes { variables }", expect: WORK_LIST },
  completeJob: { args: input(({ job }) => ({ id: job })), expect: SUPERVISORS, audit: null },
  throwJobError: { args: input(({ job }) => ({ id: job, code: "no" })), expect: SUPERVISORS, audit: null },
  leaseJobs: {
    args: input(() => ({ topics: ["work"], worker: "w", leaseSeconds: 3600 })),
    expect: WORK_LIST,
    audit: null,
  },
  // Only those who may work on the job are told that the lease is wrong.
  extendJobLease: {
    args: input(({ job }) => ({ id: job, lease: "none", leaseSeconds: 1 })),
    expect: { ...SUPERVISORS, "supervisor admin": "CONFLICT" },
    audit: null,
  },
  releaseJob: { args: input(({ job }) => ({ id: job })), expect: SUPERVISORS, audit: null },
  failJob: { args: input(({ job }) => ({ id: job, message: "down" })), expect: SUPERVISORS, audit: null },
  secrets: { args: (office) => newSecret(office).then(() => ({})), expect: { ...DESIGNERS, foreigner: "nothing" } },
  setSecret: { args: async (office) => ({ input: secret(office) }), expect: ADMINS, audit: "secret.set" },
  deleteSecret: { args: newSecret, expect: ADMIN_BY_ID, audit: "secret.deleted" },
  httpConnections: {
    args: (office) => newConnection(office).then(() => ({})),
    expect: { ...DESIGNERS, foreigner: "nothing" },
  },
  setHttpConnection: {
    args: async (office) => ({ input: connection(office) }),
    expect: ADMINS,
    select: "name",
    audit: "connection.set",
  },
  deleteHttpConnection: { args: newConnection, expect: ADMIN_BY_ID, select: "name", audit: "connection.deleted" },
  incidents: { args: from(() => ({})), expect: WORK_LIST },
  retryIncident: { args: input(({ fault }) => ({ id: fault })), expect: SUPERVISORS, audit: "incident.retried" },
  // Only a failed health check can be waived, and only those who may waive one are told so.
  waiveIncident: {
    args: input(({ fault }) => ({ id: fault, reason: "known" })),
    expect: { ...SUPERVISORS, "supervisor admin": "CONFLICT" },
    audit: "incident.waived",
  },
  fireTimer: { args: from(({ timer }) => ({ id: timer })), expect: SUPERVISORS, audit: "timer.fired" },
  publishMessage: {
    args: input(({ id }) => ({ name: "news", instanceId: id })),
    expect: { ...only("supervisor admin"), "foreigner neighbour": "NOT_FOUND" },
    audit: null,
  },
  broadcastSignal: { args: named((name) => ({ name })), expect: ADMINS, audit: "signal.broadcast" },
  emittedEvents: { args: from(() => ({})), expect: { ...only("admin"), foreigner: "nothing" } },

  // Webhooks, feeds and subscriptions
  eventTypes: { expect: ADMINS },
  webhooks: { args: (office) => newWebhook(office).then(() => ({})), expect: ADMIN_READS },
  webhook: { args: byId(newWebhook), expect: ADMIN_READS },
  createWebhook: { args: (office) => ({ input: webhook(office) }), expect: ADMINS, audit: "webhook.created" },
  updateWebhook: { args: inputById(newWebhook), expect: ADMIN_BY_ID, audit: "webhook.updated" },
  rotateWebhookSecret: { args: inputById(newWebhook), expect: ADMIN_BY_ID, audit: "webhook.secret_rotated" },
  deleteWebhook: { args: byId(newWebhook), expect: ADMIN_BY_ID, audit: "webhook.deleted" },
  pingWebhook: { args: byId(newWebhook), expect: ADMIN_BY_ID, audit: "webhook.pinged" },
  replayWebhookDelivery: {
    async args(office) {
      const webhookId = await newWebhook(office);
      return { input: { webhookId, ...(await act(office.admin, "pingWebhook", webhookId, "eventId")) } };
    },
    expect: ADMIN_BY_ID,
    audit: "webhook.replayed",
  },
  replayWebhookDeliveries: {
    args: async (office) => ({ input: { webhookId: await newWebhook(office) } }),
    expect: ADMIN_BY_ID,
    audit: "webhook.replayed",
  },
  inboundWebhooks: { args: (office) => newInbound(office).then(() => ({})), expect: ADMIN_READS },
  inboundWebhook: { args: byId(newInbound), expect: ADMIN_READS },
  createInboundWebhook: { args: named(inbound), expect: ADMINS, audit: "inbound_webhook.created" },
  updateInboundWebhook: { args: inputById(newInbound), expect: ADMIN_BY_ID, audit: "inbound_webhook.updated" },
  rotateInboundWebhookSecret: {
    args: inputById(newInbound),
    expect: ADMIN_BY_ID,
    audit: "inbound_webhook.secret_rotated",
  },
  deleteInboundWebhook: { args: byId(newInbound), expect: ADMIN_BY_ID, audit: "inbound_webhook.deleted" },
  eventFeeds: { args: (office) => newFeed(office).then(() => ({})), expect: ADMIN_READS },
  eventFeed: { args: byId(newFeed), select: "read { cursor }", expect: ADMIN_READS },
  createEventFeed: { args: () => ({ input: NO_EVENTS }), expect: ADMINS, audit: "event_feed.created" },
  deleteEventFeed: { args: byId(newFeed), expect: ADMIN_BY_ID, audit: "event_feed.deleted" },
  inboxChanged: { expect: MEMBERS },
  instanceChanged: { args: from(({ id }) => ({ id })), expect: { ...MEMBERS, [UNINVOLVED]: "NOT_FOUND" } },
};
