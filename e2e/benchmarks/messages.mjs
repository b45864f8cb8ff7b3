// Starting instances that wait, and the messages that find them by their correlation keys.

import assert from "node:assert/strict";
import { inParallel, startAll } from "../harness/crowds.mjs";
import { line } from "../harness/processes.mjs";
import { untilStep } from "./runner/waiting.mjs";

const CLIENTS = 32;
const MAX_RUNS = 50;

export default {
  size: 500,
  unit: "waiting instances",
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    await admin.deploy(line("order", [{ id: "paid", type: "receiveTask", correlationKey: "reference" }]));
    const order = (reference) => ({ process: "order", variables: { reference } });
    const publish = (correlationKey) =>
      admin.mutate("publishMessage", { name: "paid", correlationKey }, "status instanceId");
    const crowd = { clients: CLIENTS, perRequest: 1 };
    const ids = await bench.rate("Starts, 32 clients", size, () =>
      startAll(admin, size, (at) => order(`R${at}`), crowd),
    );
    const deliver = async (at) =>
      assert.deepEqual(await publish(`R${at}`), { status: "DELIVERED", instanceId: ids[at] });

    const runs = Math.min(MAX_RUNS, Math.ceil(size / 2));
    await bench.each("A message that comes early", runs, async (at) =>
      assert.equal((await publish(`E${at}`)).status, "WAITING"),
    );
    await bench.each("A start that finds one", runs, (at) => admin.mutate("startInstance", order(`E${at}`)));
    await bench.each("A message to one of them", runs, (at) => deliver(size - 1 - at));
    await bench.rate("Messages, 32 clients", size - runs, () => inParallel(CLIENTS, size - runs, deliver));
    await untilStep(admin, "order", "paid", { open: 0, finished: size + runs });
  },
};
