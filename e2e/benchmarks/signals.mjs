// One signal to very many instances, and then their timers, which all fall due at the same moment.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startAll } from "../harness/crowds.mjs";
import { count, line } from "../harness/processes.mjs";
import { untilStep } from "./runner/waiting.mjs";

/** 100,000 in 15 seconds. */
const MAX_MS_PER_TIMER = 0.15;
/** The signal arms the timers, and must reach all before they fall due. It is given this share of the starts' time. */
const SIGNAL_ALLOWANCE = 1.5;
const MIN_ALLOWANCE_MS = 500;

export default {
  size: 10_000,
  unit: "waiting instances",
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    await admin.deploy(
      line("crowd", [
        { id: "signal", type: "catchEvent", trigger: { type: "signal", name: "go" } },
        { id: "timer", type: "catchEvent", trigger: { type: "timer", kind: "date", value: "${due}" } },
      ]),
    );
    await bench.once("Starting them, several in each request", () =>
      startAll(admin, size, () => ({ process: "crowd" })),
    );
    const due = new Date(Date.now() + MIN_ALLOWANCE_MS + bench.latest.value * SIGNAL_ALLOWANCE);
    await bench.once("A signal to all", async () => {
      await admin.mutate("broadcastSignal", { name: "go", variables: { due } });
      await untilStep(admin, "crowd", "signal", { finished: size });
    });
    assert.ok(Date.now() < due, "the signal took so long that the timers did not fall due together");
    await sleep(due - Date.now());
    const fired = () => untilStep(admin, "crowd", "timer", { finished: size });
    await bench.once("Timers due together, until all have fired", fired, { atMost: size * MAX_MS_PER_TIMER });
    assert.equal(await count(admin, "status: COMPLETED"), size);
  },
};
