// A caller's WebSocket, through the `graphql-ws` client.

import { createClient } from "graphql-ws";
import WebSocket from "ws";

/**
 * Connects when it is first used, and never tries again.
 * @param {import("./client.mjs").Client} caller
 */
export function socketOf({ server, token, actsFor }) {
  return createClient({
    url: `${server.url.replace("http", "ws")}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: token ? { authorization: `Bearer ${token}`, "stepwell-user": actsFor } : {},
    retryAttempts: 0,
  });
}

/**
 * A subscription's first answer, as HTTP would give it. A refused connection counts as `UNAUTHENTICATED`.
 * @param {import("./client.mjs").Client} caller
 * @param {string} query
 * @param {Record<string, unknown>} [variables]
 */
export async function firstAnswer(caller, query, variables) {
  const socket = socketOf(caller);
  try {
    for await (const answer of socket.iterate({ query, variables })) return answer;
  } catch (/** @type {any} */ error) {
    if (Array.isArray(error)) return { errors: error };
    if (error.code === 4403) return { errors: [{ message: error.reason, extensions: { code: "UNAUTHENTICATED" } }] };
    throw error;
  } finally {
    await Promise.resolve(socket.dispose()).catch(() => {});
  }
}

/**
 * Collects a subscription's events until the test ends. `ending` is its errors, or the event that closed the socket.
 * @param {import("node:test").TestContext} context
 * @param {import("./client.mjs").Client} caller
 * @param {string} query
 */
export function follow(context, caller, query) {
  const socket = socketOf(caller);
  /** @type {{ events: any[], ending?: any }} */
  const followed = { events: [] };
  const stop = socket.subscribe(
    { query },
    {
      next: ({ data }) => followed.events.push(Object.values(data ?? {})[0]),
      error: (ending) => (followed.ending = ending),
      complete: () => {},
    },
  );
  context.after(stop);
  return followed;
}
