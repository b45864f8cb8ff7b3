// How soon an idle server delivers an event, and how many a second one local receiver gets, live and from a backlog.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { inParallel } from "../harness/crowds.mjs";
import { ALLOW_LOOPBACK } from "../harness/index.mjs";
import { line } from "../harness/processes.mjs";
import { isSigned } from "../harness/receiver.mjs";
import { listen } from "../harness/web-server.mjs";
import { percentile } from "./runner/bench.mjs";
import { until } from "./runner/waiting.mjs";

const IDLE_SHARE = 1 / 50;
const IDLE_PAUSE_MS = 5;
const CLIENTS = 32;
/** The verifier is plain JavaScript, and shares the processor with the server. */
const VERIFIED_ONE_IN = 100;
const MIN_PER_SECOND = 2000;
const MAX_P99_MS = 20;

export default {
  size: 500,
  unit: "deliveries",
  env: ALLOW_LOOPBACK,
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    await admin.deploy(line("quick", [{ id: "nothing", type: "task" }]));

    let [wanted, arrived, ids, unsigned] = [0, () => {}, new Set(), 0];
    const url = await listen(bench, async (request, response) => {
      const [body, { headers }] = [await text(request), request];
      response.writeHead(204).end();
      if (ids.size % VERIFIED_ONE_IN === 0 && !isSigned({ body, headers }, secret)) unsigned++;
      if (ids.add(headers["webhook-id"]).size === wanted) arrived(JSON.parse(body));
    });
    const input = { url, events: ["instance.ended"], variables: ["n"] };
    const { id, secret } = await admin.mutate("createWebhook", input, "id secret");

    /** Gives how long after its timestamp the last event arrived. That is taken before its commit. */
    async function receive(count, cause) {
      [wanted, ids] = [count, new Set()];
      const last = new Promise((done) => (arrived = (event) => done(Date.now() - Date.parse(event.timestamp))));
      return (await Promise.all([last, cause()]))[0];
    }
    const end = (n) => admin.mutate("startInstance", { process: "quick", variables: { n } });

    await bench.rate("Instances ended and delivered, 32 clients", size, () =>
      receive(size, () => inParallel(CLIENTS, size, end)),
    );
    await until(async () =>
      assert.equal((await admin.query(`{ webhook(id: "${id}") { pendingCount } }`)).pendingCount, 0),
    );
    const replay = () => admin.mutate("replayWebhookDeliveries", { webhookId: id, status: "DELIVERED" }, "");
    await bench.rate("Deliveries from a backlog", size, () => receive(size, replay), { atLeast: MIN_PER_SECOND });

    const delays = [];
    for (let n = 0; n < size * IDLE_SHARE; n++) {
      await sleep(IDLE_PAUSE_MS);
      delays.push(await receive(1, () => end(n)));
    }
    bench.record("From a request to its delivery, 99th percentile", percentile(delays, 99), "ms", {
      atMost: MAX_P99_MS,
    });
    assert.equal(unsigned, 0);
  },
};
