// A webhook's receiver on this machine, which checks every request with the `standardwebhooks` verifier.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

/** @typedef {{ event: any, headers: Record<string, string>, body: string, at: number, isSigned: boolean }} Received */

export class Receiver {
  /** @type {Received[]} */
  requests = [];
  secret = "";
  /** The webhook's. */
  id = "";
  /**
   * Replace it to refuse, or to hang.
   * @type {(response: import("node:http").ServerResponse, received: Received) => unknown}
   */
  answer = (response) => response.writeHead(204).end();
  #port = 0;
  #server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const [at, headers] = [Date.now(), /** @type {Record<string, string>} */ (request.headers)];
    const received = { event: JSON.parse(body), headers, body, at, isSigned: isSigned({ body, headers }, this.secret) };
    this.requests.push(received);
    this.answer(response, received);
  });

  /**
   * Starts one, and creates its webhook. It is stopped when the test ends.
   * @param {{ after: (cleanUp: () => unknown) => void }} context
   * @param {import("./client.mjs").Client} admin
   * @param {Record<string, unknown>} subscription
   */
  static async subscribe(context, admin, subscription) {
    const receiver = await new Receiver().start();
    context.after(() => receiver.stop());
    const input = { url: receiver.url, ...subscription };
    return Object.assign(receiver, await admin.mutate("createWebhook", input, "id secret"));
  }

  get url() {
    return `http://127.0.0.1:${this.#port}/events`;
  }

  /** Those that were signed with its secret. */
  get events() {
    return this.requests.filter((request) => request.isSigned).map((request) => request.event);
  }

  /** On the port that it had before, if any. */
  async start() {
    await once(this.#server.listen(this.#port, "127.0.0.1"), "listening");
    this.#port = /** @type {import("node:net").AddressInfo} */ (this.#server.address()).port;
    return this;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}

/**
 * @param {{ body: string, headers: Record<string, string> }} request
 * @param {string} secret
 */
export function isSigned({ body, headers }, secret) {
  try {
    new Webhook(secret).verify(body, headers);
    return true;
  } catch {
    return false;
  }
}
