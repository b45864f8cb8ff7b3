// Who gets which mail, and what it says.

import assert from "node:assert/strict";
import { ALLOW_LOOPBACK, eventually, fails, journey, sql } from "../harness/index.mjs";
import { PostOffice, address, linkIn, logged, mailingTenant } from "../harness/mail.mjs";
import { act, all, line, look, start, taskIds } from "../harness/processes.mjs";

const PUBLIC_URL = "https://flows.example.com";
const env = { ...ALLOW_LOOPBACK, STEPWELL_PUBLIC_URL: `${PUBLIC_URL}/` };
const FORM = { components: ["what", "salary"].map((key) => ({ type: "textfield", key })) };
const step = (id, settings) => ({ id, name: `Check by ${id}`, type: "userTask", ...settings });

function request(...steps) {
  const files = line("request", [{ id: "start", type: "startEvent", form: FORM }, ...steps]);
  Object.assign(files["request.json"], { name: "Purchase", title: "Buy ${what}", number: "PO-{000}" });
  return files;
}

const ask = (client, what = "a desk") => start(client, "request", { variables: { what, salary: "98765" } });
const summary = (mails) => mails.map(({ kind, to }) => `${kind} ${to[0].split("@")[0]}`).sort();
const notices = async (client) => (await client.query("{ notifications { nodes { kind parameters } } }")).nodes;

journey(
  "a request's people hear of each turn that it takes, with a link",
  async (server, context) => {
    const post = await new PostOffice(context).open();
    const people = ["ann", "bob", "cyd", "dee", "eve"];
    const { tenant, admin, ann, bob, cyd, dee } = await mailingTenant(server, post, ...people);
    const times = { reminders: ["P1D"], escalateAfter: "P2D", escalateUsers: "eve" };
    await admin.deploy(request(step("bob", { assignee: "bob" }), step("cyd", { assignee: "cyd", ...times })));
    const { id } = await ask(ann, "<b>desks</b>\r\nBcc: spy@example.com");
    const page = (path) => `${PUBLIC_URL}${path}?tenant=${tenant.slug}`;

    const first = await post.take("bob", /^New task: PO-001 Buy <b>desks<\/b> Bcc: spy@example.com$/);
    assert.equal(linkIn(first), page(`/tasks/${await taskIds(bob)}`));
    assert.deepEqual([first.secure, first.user, first.bcc], [true, "stepwell", undefined]);
    assert.deepEqual(first.from.value, [{ name: "Approvals", address: "flows@example.com" }]);
    assert.match(first.messageId, /^<\S+@flows.example.com>$/);
    assert.match(first.text, /Check by bob is waiting[^]*Requested by: ann/);
    assert.match(first.html, /&lt;b&gt;desks/);
    assert.doesNotMatch(first.html + first.text, /98765/);

    await act(ann, "nudge", id);
    await post.take("bob", /^ann is waiting/);
    await bob.mutate("copyTask", { id: (await taskIds(bob))[0], userIds: [dee.id] });
    assert.equal(linkIn(await post.take("dee", /^For your information/)), page(`/requests/${id}`));
    await bob.mutate("returnTask", { id: (await taskIds(bob))[0], to: "start" });
    assert.match((await post.take("ann", /^Returned to you/)).text, /bob has returned/);
    await ann.mutate("completeTask", { id: (await taskIds(ann))[0], variables: { what: "a desk" } });
    await post.take("bob", /^New task: PO-001 Buy a desk$/);

    await cyd.mutate("updatePreferences", { language: "ZH" }, "language");
    await bob.mutate("completeTask", { id: (await taskIds(bob))[0] });
    assert.match((await post.take("cyd", /^新任务：PO-001 Buy a desk$/)).html, /lang="zh"[^]*打开任务/);
    const [reminder, escalation] = (await look(admin, id)).waits.filter(({ kind }) => kind === "TIMER");
    await act(admin, "fireTimer", reminder.id);
    await post.take("cyd", /^提醒/);
    await act(admin, "fireTimer", escalation.id);
    await post.take("eve", /^Escalated to you/);

    await cyd.mutate("completeTask", { id: (await taskIds(cyd))[0] });
    assert.equal(linkIn(await post.take("ann", /^Your request has ended/)), page(`/requests/${id}`));
    assert.equal((await notices(ann))[0].kind, "request.ended");
    await logged(admin, 9, ({ status }) => status === "SENT");
    assert.deepEqual(post.mails, []);
  },
  { env },
);

journey("a role's holders and their stand-ins hear of a task, unless barred, disabled or muted", async (server) => {
  const people = ["ann desk", "bob desk", "cyd desk", "dee desk", "deputy", "heir"];
  const { tenant, admin, ann, bob, cyd, dee, heir } = await mailingTenant(server, undefined, ...people);
  await tenant.user("unreachable", "desk");
  const endsAt = "2999-01-01T00:00:00Z";
  await bob.mutate("nameStandIn", { deputy: "deputy", endsAt });
  await cyd.mutate("nameStandIn", { deputy: "ann", endsAt });
  await ann.mutate("nameStandIn", { deputy: "heir", endsAt });
  await admin.mutate("updateUser", { id: dee.id, enabled: false });
  await fails("INVALID_INPUT", cyd.mutate("updatePreferences", { mutedMail: ["PASSWORD_RESET"] }, "language"));
  await cyd.mutate("updatePreferences", { mutedMail: ["NEW_TASK"] }, "language");
  await admin.mutate("setMailLanguage", { language: "ZH" }, "language");
  assert.deepEqual(await cyd.mutate("updatePreferences", { language: "EN" }, "language defaultLanguage mutedMail"), {
    language: "EN",
    defaultLanguage: "ZH",
    mutedMail: ["NEW_TASK"],
  });
  await admin.deploy(request(step("desk", { candidateGroups: "desk", excludeInitiator: true })));
  await ask(ann);

  const mails = await logged(admin, 2, ({ status }) => status === "LOGGED");
  assert.deepEqual(summary(mails), ["NEW_TASK bob", "NEW_TASK deputy"]);
  assert.match(mails.find(({ to }) => to[0] === address("deputy")).text, /您代理的同事：bob/);

  const [id] = await taskIds(bob);
  await act(bob, "claimTask", id);
  await admin.mutate("assignTask", { id, assigneeId: heir.id });
  const [assigned] = await logged(admin, 1, ({ to }) => to[0] === address("heir"));
  assert.equal(assigned.kind, "NEW_TASK");
  await logged(admin, 3);
});

journey("each of a large role's holders gets one mail, and a tenant without addresses none", async (server) => {
  const [{ admin }, quiet] = [await server.tenant(), await server.tenant()];
  const names = Array.from({ length: 450 }, (_, at) => `user${at}`);
  const rows = names.map((name, at) => `${name},${address(name)},${at % 3 ? "north" : "south"}`);
  await admin.mutate("importUsers", { text: ["username,email,roles", ...rows].join("\n") }, "__typename");
  await quiet.user("ann", "north", "south");
  for (const client of [quiet.admin, admin]) {
    await client.deploy(request(step("desk", { candidateGroups: "north, south" })));
    await ask(client);
  }
  await logged(admin, names.length);
  const paged = await all((page) => admin.query(`{ mailLog(status: LOGGED, ${page} }`), "to", 200);
  assert.deepEqual(paged.map(({ to }) => to[0]).sort(), names.map(address).sort());
  await logged(quiet.admin, 0);
});

journey("many incidents make one mail and one notification", async (server) => {
  const { admin, chief, ann } = await mailingTenant(server, undefined, "chief admin", "ann");
  await admin.deploy(line("faulty", [{ id: "compare", type: "scriptTask", script: "salary > 1" }]));
  await admin.deploy(
    line("flood", [{ id: "each", type: "scriptTask", script: "salary > 1", multiInstance: { count: 300 } }]),
  );
  await start(ann, "flood");
  await Promise.all(Array.from({ length: 40 }, () => ann.mutate("startInstance", { process: "faulty" })));
  const [mail] = await logged(admin, 1);
  assert.deepEqual(summary([mail]), ["INCIDENT chief"]);
  assert.match(mail.text, /Cause: .*salary[^]*\/instances\//);

  // This one comes in the quiet time, and has its turn before the mail that follows it.
  await start(ann, "faulty");
  await new Promise((waited) => setTimeout(waited, 3500));
  await admin.deploy(request(step("ann", { assignee: "ann" })));
  await ask(admin);
  assert.deepEqual(summary(await logged(admin, 2)), ["INCIDENT chief", "NEW_TASK ann"]);
  const [notice, ...others] = await notices(chief);
  assert.deepEqual([notice.kind, notice.parameters.count > 1, others], ["incident.raised", true, []]);
  assert.deepEqual(await notices(ann), []);

  if (!server.databaseUrl) return;
  await sql(
    server.databaseUrl,
    "UPDATE incident_alerts SET told_at = told_at - 3600000000; UPDATE chores SET due_at = 0",
  );
  await eventually(async () => assert.equal((await notices(chief))[0].parameters.count, 341));
});

journey("a tenant words its own mail, within limits", async (server) => {
  const { admin, ann } = await mailingTenant(server, undefined, "ann");
  const TEMPLATE = "kind language subject text html";
  const preview = (input) =>
    admin.query("query($input: SetMailTemplateInput!) { previewMailTemplate(input: $input) { subject text html } }", {
      input,
    });
  const builtIn = await admin.query(`{ mailTemplates { ${TEMPLATE} } }`);
  assert.equal(builtIn.length, 20);
  for (const template of builtIn) assert.ok((await preview(template)).text.includes(server.url), template.kind);

  const which = { kind: "NEW_TASK", language: "EN" };
  const own = { ...which, subject: "Do {{ title }}{{ link }}", text: "{{ title }}", html: "<i>{{ title }}</i>" };
  for (const [part, source, message] of [
    ["text", "{% if covering %}{{ titel }}{% endif %}", /no variable `titel`/],
    ["html", "{% if title %}", /syntax/],
    ["subject", " ", /found none/],
    ["text", "{% for a in range(999) %}{% for b in range(999) %}{% endfor %}{% endfor %}", /fuel/],
    ["text", "{{ title * 3000000 }}", /fuel/],
    ["text", "{{ title * 6000 }}", /at most 100000 bytes/],
    ["html", "x".repeat(20_001), /at most 20000 bytes/],
    ["text", `{{ by${"|e".repeat(9990)}|nothing }}`, /./],
  ]) {
    const refusal = await fails("INVALID_INPUT", admin.mutate("setMailTemplate", { ...own, [part]: source }, "edited"));
    assert.match(refusal.message, new RegExp(`${part}: .*${message.source}`));
  }
  await fails("INVALID_INPUT", preview({ ...own, kind: "STEP" }), /no template/);
  await fails(
    "INVALID_INPUT",
    admin.mutate("setMailTemplate", { ...own, kind: "INVITATION", text: "Welcome" }, "edited"),
    /link/,
  );

  const failing = "{% if 'bomb' in title %}{{ title * 999999 }}{% endif %}{{ title }}";
  assert.deepEqual(await admin.mutate("setMailTemplate", { ...own, text: failing }, "edited"), { edited: true });
  await admin.deploy(request(step("ann", { assignee: "ann" })));
  await ask(ann, "<chairs>");
  const [{ subject, text, html }] = await logged(admin, 1);
  assert.deepEqual([subject, text, html], ["Do Buy <chairs>", "Buy <chairs>", "<i>Buy &lt;chairs&gt;</i>"]);
  await ask(ann, "a bomb");
  assert.equal((await logged(admin, 2))[0].subject, "New task: PO-002 Buy a bomb");

  assert.deepEqual(await admin.mutate("resetMailTemplate", which, TEMPLATE), builtIn[0]);
  await ask(ann);
  assert.equal((await logged(admin, 3))[0].subject, "New task: PO-003 Buy a desk");
});

journey(
  "a mail step reaches each recipient, and what people typed adds no header",
  async (server, context) => {
    const post = await new PostOffice(context).open();
    const { admin, ann } = await mailingTenant(server, post, "ann");
    post.refuseRecipient = (recipient) => (recipient === address("gone") ? 550 : undefined);
    const tell = {
      id: "tell",
      type: "mailTask",
      to: ["${initiator}", address("gone")],
      cc: [address("cyd"), address("ANN")],
      bcc: [address("hidden")],
      replyTo: address("desk"),
      subject: "订单 ${what}",
      text: "${what}",
      html: "<p>${what}</p>",
    };
    await admin.deploy(request(tell));
    assert.equal((await ask(ann, "<x>\r\nBcc: spy@example.com\r\n.\r\nQUIT")).status, "COMPLETED");

    const copies = await Promise.all(["ann", "cyd", "hidden"].map((name) => post.take(name, /^订单 <x> Bcc: spy/)));
    for (const { to, cc, bcc, replyTo, messageId, text, html } of copies) {
      assert.deepEqual(
        [to.text, cc.value[0].address, bcc, replyTo.text, messageId],
        [`${address("ann")}, ${address("gone")}`, address("cyd"), undefined, address("desk"), copies[0].messageId],
      );
      assert.match(text, /^\.\nQUIT/m);
      assert.match(html, /^<p>&lt;x&gt;/);
    }
    const failed = (await logged(admin, 4)).filter(({ status }) => status !== "SENT");
    assert.deepEqual([summary(failed), post.mails], [["STEP gone"], []]);
  },
  { env },
);
