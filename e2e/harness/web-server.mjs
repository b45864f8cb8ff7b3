// A server on the loopback address, for HTTP steps to call.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/**
 * @typedef {{ method?: string, url?: string, headers: import("node:http").IncomingHttpHeaders, body: string }} Seen
 * @typedef {{ status?: number, headers?: Record<string, string>, body?: unknown }} Answer
 */

/**
 * Serves with a listener of `node:http` until the test ends, and gives the URL.
 * @param {{ after(cleanUp: () => void): void }} context
 * @param {import("node:http").RequestListener} listener
 */
export async function listen(context, listener, port = 0) {
  const server = createServer(listener).listen(port, "127.0.0.1");
  await once(server, "listening");
  context.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}

/**
 * Keeps each request in `seen`. A body that is not text is sent as JSON.
 * @param {{ after(cleanUp: () => void): void }} context
 * @param {(request: Seen, count: number) => Answer | Promise<Answer>} answer
 */
export async function webServer(context, answer = () => ({}), port = 0) {
  /** @type {Seen[]} */
  const seen = [];
  const url = await listen(
    context,
    async (incoming, response) => {
      const { method, url, headers } = incoming;
      const request = { method, url, headers, body: await text(incoming).catch(() => "") };
      const { status = 200, headers: own, body = "" } = await answer(request, seen.push(request));
      response.writeHead(status, {
        "content-type": typeof body === "string" ? "text/plain" : "application/json",
        ...own,
      });
      response.end(typeof body === "string" ? body : JSON.stringify(body));
    },
    port,
  );
  return { url, seen };
}
