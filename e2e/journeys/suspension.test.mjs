// A suspended tenant is not served and has nothing done for it, on any node, and loses nothing.

import assert from "node:assert/strict";
import { ALLOW_LOOPBACK, PASSWORD, eventually, fails, journey } from "../harness/index.mjs";
import { PostOffice, logged } from "../harness/mail.mjs";
import { plant } from "../harness/planting.mjs";
import { count, line, look, start } from "../harness/processes.mjs";
import { Receiver } from "../harness/receiver.mjs";
import { postToHook, timer } from "../harness/shares.mjs";
import { firstAnswer, follow } from "../harness/socket.mjs";

const SUSPENDED = /suspended.*operator/;
/** One more than a node makes to one host at a time. */
const CALLS = 33;

/** A delivery and a mail that have failed once, and an HTTP call that waits for those before it. */
async function leaveWorkBehind(context, admin) {
  const [post, api] = [await new PostOffice(context, "NONE").open(), await new Receiver().start()];
  const receiver = await Receiver.subscribe(context, admin, { events: ["instance.ended"] });
  context.after(() => api.stop());
  const held = [];
  api.answer = (response) => held.push(response);
  receiver.answer = (response) => response.writeHead(500).end();
  post.refuseRecipient = () => 451;
  await admin.mutate("setSmtpServer", post.settings, "language");
  const call = {
    id: "call",
    type: "httpTask",
    url: api.url,
    body: { map: { to: "you" } },
    multiInstance: { count: CALLS },
  };
  await admin.deploy({
    ...line("mailing", [{ id: "tell", type: "mailTask", to: "ann@example.com", subject: "Hello", text: "Hello" }]),
    ...line("calling", [call]),
  });
  await start(admin, "mailing");
  await start(admin, "calling");
  await logged(admin, 1, (mail) => mail.error);
  await eventually(async () => assert.deepEqual([receiver.requests.length > 0, held.length], [true, CALLS - 1]));
  const sent = () => [receiver.requests.length, post.mails.length, api.requests.length];
  const recover = () => {
    receiver.answer = api.answer = (response) => response.writeHead(204).end();
    post.refuseRecipient = () => undefined;
    receiver.requests.length = 0;
    held.forEach(api.answer);
  };
  const arrived = () => ({
    events: new Set(receiver.requests.map(({ headers }) => headers["webhook-id"])).size,
    mails: post.mails.length,
    hasEveryCall: api.requests.length >= CALLS,
  });
  return { sent, arrived, recover };
}

async function suspendAndResume(server, context) {
  const [operator, tenant, other] = [await server.operator(), await server.tenant(), await server.tenant()];
  const { admin, slug } = tenant;
  const change = (name, more = "") => operator.query(`mutation { ${name}(slug: "${slug}" ${more}) { status } }`);
  const nap = line("nap", [timer("PT1.5S")]);
  await Promise.all([admin.deploy(nap), other.admin.deploy(nap)]);
  const key = await tenant.key({ scopes: ["VIEW"] });
  const credentials = { tenant: slug, username: "boss", password: PASSWORD };
  const session = await server.anonymous.mutate("signIn", credentials, "refreshToken");
  const inbound = { name: "in", action: "START_PROCESS", target: "nap" };
  const hook = await admin.mutate("createInboundWebhook", inbound, "url secret");
  const followed = follow(context, admin, "subscription { inboxChanged { __typename } }");
  const { sent, arrived, recover } = await leaveWorkBehind(context, admin);

  const trigger = { type: "timer", kind: "duration", value: "PT1.5S" };
  await admin.deploy(line("timed", [{ id: "start", type: "startEvent", trigger }]));
  const napping = await start(admin, "nap");
  assert.deepEqual(await change("suspendTenant", 'reason: "Unpaid"'), { status: "SUSPENDED" });
  recover();
  const [before, suspendedAt] = [sent(), new Date()];
  await plant(server, "UPDATE deliveries SET due_at = 0; UPDATE mails SET due_at = 0");
  await start(other.admin, "nap");

  await fails("CONFLICT", change("suspendTenant"), /suspended already/);
  await fails("FORBIDDEN", admin.query("{ me { id } }"), SUSPENDED);
  await fails("FORBIDDEN", key.query("{ tenant { id } }"), SUSPENDED);
  await fails("FORBIDDEN", server.anonymous.signIn(slug, "boss"), SUSPENDED);
  await fails("UNAUTHENTICATED", server.anonymous.signIn(slug, "boss", "not the password"));
  await fails("FORBIDDEN", server.anonymous.mutate("refreshSession", session, "accessToken"), SUSPENDED);
  assert.match((await firstAnswer(admin, "{ me { id } }")).errors[0].message, SUSPENDED);
  assert.equal(await postToHook(hook), 503);
  await eventually(async () => assert.equal(await count(other.admin, "status: COMPLETED"), 1));
  await eventually(async () => assert.match(followed.ending?.reason, SUSPENDED));
  assert.deepEqual(sent(), before);

  const resumedAt = new Date();
  assert.deepEqual(await change("resumeTenant"), { status: "ACTIVE" });
  await fails("CONFLICT", change("resumeTenant"), /not suspended/);
  await eventually(async () => assert.equal(await count(admin, "status: COMPLETED"), 4));
  const timed = await admin.query('{ instances(filter: {process: "timed"}) { nodes { startedAt } } }');
  for (const firedAt of [timed.nodes[0].startedAt, (await look(admin, napping.id, "ending { at }")).ending.at]) {
    // On a busy machine it may have come before the suspension did.
    assert.ok(new Date(firedAt) >= resumedAt || new Date(firedAt) <= suspendedAt, `a timer fired at ${firedAt}`);
  }
  await eventually(async () => assert.deepEqual(arrived(), { events: 4, mails: 1, hasEveryCall: true }));
  await server.anonymous.mutate("refreshSession", session, "accessToken");
  const { nodes } = await operator.query("{ auditLog(first: 2) { nodes { action subject detail } } }");
  assert.deepEqual(nodes, [
    { action: "tenant.resumed", subject: slug, detail: {} },
    { action: "tenant.suspended", subject: slug, detail: { reason: "Unpaid" } },
  ]);
}

journey("a suspended tenant is refused and left alone, and catches up when it is resumed", suspendAndResume, {
  env: ALLOW_LOOPBACK,
});

journey(
  "every node knows of a suspension once it has been answered",
  async (server) => {
    const [operator, { admin, slug }] = [await server.operator(), await server.tenant()];
    const elsewhere = admin.on(await server.secondNode());
    await elsewhere.query("{ me { id } }");
    await operator.query(`mutation { suspendTenant(slug: "${slug}") { id } }`);
    await fails("FORBIDDEN", elsewhere.query("{ me { id } }"), SUSPENDED);
    await operator.query(`mutation { resumeTenant(slug: "${slug}") { id } }`);
    await elsewhere.query("{ me { id } }");
  },
  { on: "postgres" },
);
