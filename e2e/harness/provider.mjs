// A real OpenID Connect provider on loopback, and as much of a browser as it takes to sign in there.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
// @ts-expect-error It has no types.
import Provider from "oidc-provider";

export const CLIENT = { clientId: "stepwell", clientSecret: "a secret: 100% + more" };
const MAX_REDIRECTS = 10;
const LIFE_SECONDS = 600;

export class IdentityProvider {
  /** @type {Record<string, object>} Each subject's claims. */
  people = {};
  /** @type {string | undefined} Who signs in next. Nobody means that they decline. */
  visitor;
  /** @type {((context: any) => void) | undefined} Changes an answer before it leaves. */
  tamper;
  issuer = "";
  privateKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;

  /**
   * @param {import("node:test").TestContext} context
   * @param {string[]} redirectUris
   */
  async start(context, redirectUris) {
    const server = createServer().listen(0, "127.0.0.1");
    context.after(() => server.close().closeAllConnections());
    await once(server, "listening");
    this.issuer = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
    const provider = new Provider(this.issuer, {
      clients: [
        { client_id: CLIENT.clientId, client_secret: CLIENT.clientSecret, redirect_uris: redirectUris },
        { client_id: "public", token_endpoint_auth_method: "none", redirect_uris: redirectUris },
      ],
      jwks: { keys: [this.privateKey.export({ format: "jwk" })] },
      cookies: { keys: ["for tests"] },
      pkce: { required: () => true },
      features: { devInteractions: { enabled: false } },
      claims: { email: ["email", "email_verified"], profile: ["name", "preferred_username", "realm"] },
      ttl: Object.fromEntries(
        ["AccessToken", "Grant", "IdToken", "Interaction", "Session"].map((it) => [it, LIFE_SECONDS]),
      ),
      findAccount: (/** @type {unknown} */ _, /** @type {string} */ sub) => ({
        accountId: sub,
        claims: () => ({ sub, ...this.people[sub] }),
      }),
    });
    provider.use(async (/** @type {any} */ exchange, /** @type {() => Promise<void>} */ next) => {
      await next();
      this.tamper?.(exchange);
    });
    const serve = provider.callback();
    server.on("request", async (request, response) => {
      if (!request.url?.startsWith("/interaction/")) return serve(request, response);
      const { params } = await provider.interactionDetails(request, response);
      if (!this.visitor) return provider.interactionFinished(request, response, { error: "access_denied" });
      const grant = new provider.Grant({ accountId: this.visitor, clientId: params.client_id });
      grant.addOIDCScope(params.scope);
      const result = { login: { accountId: this.visitor }, consent: { grantId: await grant.save() } };
      return provider.interactionFinished(request, response, result);
    });
    return this;
  }

  /**
   * Follows redirects with a fresh jar of cookies, and gives the address in the web app at which they end.
   * @param {string} url
   * @param {string} [visitor]
   */
  async visit(url, visitor) {
    this.visitor = visitor;
    const jar = new Map();
    let at = new URL(url);
    for (let redirects = 0; at.pathname !== "/sign-in/callback"; redirects++) {
      const answer = await fetch(at, { redirect: "manual", headers: { cookie: [...jar.values()].join("; ") } });
      for (const [pair] of answer.headers.getSetCookie().map((it) => it.split(";"))) jar.set(pair.split("=")[0], pair);
      const [next, page] = [answer.headers.get("location"), await answer.text()];
      assert.ok(next && redirects < MAX_REDIRECTS, page);
      at = new URL(next, at);
    }
    return at;
  }
}
