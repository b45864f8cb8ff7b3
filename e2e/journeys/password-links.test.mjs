// Invitations and password resets.

import assert from "node:assert/strict";
import { ALLOW_LOOPBACK as env, Client, PASSWORD, fails, journey, sql } from "../harness/index.mjs";
import { PostOffice, address, linkIn, logged, mailingTenant } from "../harness/mail.mjs";

const NEW_PASSWORD = "another password for tests";
const tokenOf = (url) => new URL(url).hash.slice(1);
const me = (client) => client.query("{ me { username } }");
const invite = (admin, id, sendMail) => admin.mutate("inviteUser", { id, sendMail }, "url mailed");
const askForReset = (server, tenant, username) =>
  server.anonymous.mutate("requestPasswordReset", { tenant, username }, "");

async function redeem(server, mutation, url, password = NEW_PASSWORD) {
  const { accessToken } = await server.anonymous.mutate(mutation, { token: tokenOf(url), password }, "accessToken");
  return new Client(server, accessToken);
}

journey(
  "an invitation works once, by mail or passed on",
  async (server, context) => {
    const post = await new PostOffice(context).open();
    const { tenant, admin } = await mailingTenant(server, post);
    const peek = (token) =>
      server.anonymous.query("query($token: String!) { invitation(token: $token) { username } }", { token });
    const accept = (url, password) => redeem(server, "acceptInvitation", url, password);
    const { id } = await admin.mutate("createUser", { username: "ann", email: address("ann") });

    const [replaced, link] = [await invite(admin, id, false), await invite(admin, id)];
    assert.deepEqual([replaced.mailed, link.mailed], [false, true]);
    assert.ok(link.url.startsWith(`${server.url}/invitation?tenant=${tenant.slug}#`));
    assert.equal(linkIn(await post.take("ann", /invited/)), link.url);
    assert.deepEqual(await peek(tokenOf(link.url)), { username: "ann" });
    for (const token of [tokenOf(replaced.url), tokenOf(link.url).slice(0, -1), "", "nowhere.1.00", "\0.\0"]) {
      assert.equal(await peek(token), null);
    }
    await fails("UNAUTHENTICATED", redeem(server, "resetPassword", link.url));
    await fails("INVALID_INPUT", accept(link.url, "short"));
    const rivals = await Promise.allSettled([accept(link.url), accept(link.url)]);
    const [winner, ...others] = rivals.filter(({ status }) => status === "fulfilled");
    assert.deepEqual([await me(winner.value), others], [{ username: "ann" }, []]);
    await admin.signIn(tenant.slug, "ann", NEW_PASSWORD);

    for (const change of [{ email: address("corrected") }, { enabled: false }]) {
      const { url } = await invite(admin, id, false);
      await admin.mutate("updateUser", { id, ...change });
      await fails("UNAUTHENTICATED", accept(url));
    }
    await fails("CONFLICT", invite(admin, id));
    const unreachable = await invite(admin, (await admin.mutate("createUser", { username: "bob" })).id);
    assert.deepEqual([unreachable.mailed, await me(await accept(unreachable.url))], [false, { username: "bob" }]);
  },
  { env },
);

journey(
  "a reset link goes to its owner alone, works once, and ends their sessions",
  async (server, context) => {
    const post = await new PostOffice(context).open();
    const { tenant, admin, ann, bob } = await mailingTenant(server, post, "ann", "bob");
    for (const [slug, name] of [
      ["nowhere", "ann"],
      [tenant.slug, "nobody"],
      [tenant.slug, "boss"],
      [tenant.slug, " ANN@Example.com "],
    ]) {
      assert.equal(await askForReset(server, slug, name), true);
    }
    const url = linkIn(await post.take("ann", /Reset your password/));
    assert.ok(url.startsWith(`${server.url}/reset-password?tenant=${tenant.slug}#`));
    await askForReset(server, tenant.slug, "ann");
    await askForReset(server, tenant.slug, "bob");
    const outdated = linkIn(await post.take("bob", /Reset your password/));
    const log = await logged(admin, 2);
    assert.deepEqual(
      log.flatMap(({ text, html }) => [text, html]),
      [null, null, null, null],
    );

    await me(ann);
    assert.deepEqual(await me(await redeem(server, "resetPassword", url)), { username: "ann" });
    await fails("UNAUTHENTICATED", me(ann));
    await fails("UNAUTHENTICATED", redeem(server, "resetPassword", url));
    await fails("UNAUTHENTICATED", admin.signIn(tenant.slug, "ann"));
    await admin.signIn(tenant.slug, "ann", NEW_PASSWORD);
    await bob.mutate("changePassword", { currentPassword: PASSWORD, newPassword: NEW_PASSWORD }, "");
    await fails("UNAUTHENTICATED", redeem(server, "resetPassword", outdated));

    for (const name of ["bob@example.com", "a stranger"]) {
      for (let at = 0; at < 5; at++) await askForReset(server, tenant.slug, name);
      await fails("LIMIT_EXCEEDED", askForReset(server, tenant.slug, name.toUpperCase()), /5 password resets/);
    }
  },
  { env },
);

journey(
  "links are stored as digests, and expire",
  async (server, context) => {
    const post = await new PostOffice(context).open();
    const { tenant, admin, ann } = await mailingTenant(server, post, "ann");
    const invitation = await invite(admin, ann.id, false);
    await askForReset(server, tenant.slug, "ann");
    const reset = linkIn(await post.take("ann", /Reset/));
    const columns = "SELECT digest FROM password_links UNION ALL SELECT letter FROM mails";
    const stored = await sql(server.databaseUrl, `SELECT encode(digest, 'escape'), digest FROM (${columns}) found`);
    assert.ok(stored.includes(address("ann")));
    for (const url of [invitation.url, reset]) assert.ok(!stored.includes(url.slice(-64)));

    const age = (hours) =>
      sql(server.databaseUrl, `UPDATE password_links SET created_at = created_at - ${hours * 3.6e9}`);
    await age(1);
    await fails("UNAUTHENTICATED", redeem(server, "resetPassword", reset));
    await fails("INVALID_INPUT", redeem(server, "acceptInvitation", invitation.url, "short"));
    await age(7 * 24);
    await fails("UNAUTHENTICATED", redeem(server, "acceptInvitation", invitation.url));
  },
  { env, on: "postgres" },
);

journey("with no SMTP server, the log has a reset but not its link", async (server) => {
  const { tenant, admin } = await mailingTenant(server, undefined, "ann");
  await askForReset(server, tenant.slug, "ann");
  const [{ id, kind, status, text, html }] = await logged(admin, 1);
  assert.deepEqual([kind, status, text, html], ["PASSWORD_RESET", "LOGGED", null, null]);
  await fails("CONFLICT", admin.mutate("retryMail", { id }));
});
