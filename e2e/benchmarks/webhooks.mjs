// How soon an idle server delivers an event, and how many a second one local receiver gets from a backlog.
//
//   STEPWELL=target/release/stepwell node e2e/benchmarks/webhooks.mjs [sqlite|postgres] [DELIVERIES]

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { benchmark } from "../harness/benchmark.mjs";
import { ALLOW_LOOPBACK } from "../harness/index.mjs";
import { line } from "../harness/processes.mjs";
import { isSigned } from "../harness/receiver.mjs";

const DELIVERIES = Number(process.argv[3] ?? 50_000);
const IDLE_DELIVERIES = Math.min(DELIVERIES, 1000);
const IDLE_PAUSE_MS = 20;
const CLIENTS = 32;
/** The verifier is plain JavaScript, and shares the processor with the server. */
const VERIFIED_ONE_IN = 100;
const MIN_PER_SECOND = 2000;
const MAX_P99_MS = 20;

await benchmark(async (server) => {
  Object.assign(server.env, ALLOW_LOOPBACK);
  await server.restart();
  const { admin } = await server.tenant();
  await admin.deploy(line("quick", [{ id: "nothing", type: "task" }]));

  let [wanted, arrived, ids] = [0, () => {}, new Set()];
  const receiver = createServer(async (request, response) => {
    const [body, { headers }] = [await text(request), request];
    response.writeHead(204).end();
    if (ids.size % VERIFIED_ONE_IN === 0) assert.ok(isSigned({ body, headers }, secret));
    if (ids.add(headers["webhook-id"]).size === wanted) arrived(JSON.parse(body));
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const input = { url: `http://127.0.0.1:${receiver.address().port}`, events: ["instance.ended"], variables: ["n"] };
  const { id, secret } = await admin.mutate("createWebhook", input, "id secret");

  /** Gives the last event, when it arrived, and how long all took. */
  async function receive(count, cause) {
    [wanted, ids] = [count, new Set()];
    const began = performance.now();
    const last = new Promise(
      (done) => (arrived = (event) => done({ event, at: Date.now(), ms: performance.now() - began })),
    );
    return (await Promise.all([last, cause()]))[0];
  }
  const end = (n) => admin.mutate("startInstance", { process: "quick", variables: { n } });

  // An event's timestamp is taken before its commit, so these times include the commit too.
  const delays = [];
  for (let n = 0; n < IDLE_DELIVERIES; n++) {
    const { event, at } = await receive(1, () => end(n));
    delays.push(at - Date.parse(event.timestamp));
    await sleep(IDLE_PAUSE_MS);
  }
  const delay = (percent) => delays.toSorted((a, b) => a - b)[Math.floor((delays.length * percent) / 100)];

  let left = DELIVERIES;
  const client = async () => {
    while (left > 0) await end(left--);
  };
  const since = new Date().toISOString();
  const live = await receive(DELIVERIES, () => Promise.all(Array.from({ length: CLIENTS }, client)));
  await sleep(1000);
  const replay = { webhookId: id, status: "DELIVERED", since };
  const backlog = await receive(DELIVERIES, () => admin.mutate("replayWebhookDeliveries", replay, ""));
  receiver.close().closeAllConnections();

  const perSecond = ({ ms }) => Math.round((DELIVERIES * 1000) / ms);
  console.table({
    "idle, median ms": delay(50),
    "idle, p99 ms": delay(99),
    "instances ended and delivered a second": perSecond(live),
    "deliveries a second from a backlog": perSecond(backlog),
  });
  assert.ok(delay(99) <= MAX_P99_MS && perSecond(backlog) >= MIN_PER_SECOND, "webhooks are too slow");
});
