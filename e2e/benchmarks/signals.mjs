// One signal to very many instances, and then their timers, which all fall due at the same moment.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startAll } from "../harness/crowds.mjs";
import { count, line } from "../harness/processes.mjs";
import { timed } from "./runner/bench.mjs";
import { untilStep } from "./runner/waiting.mjs";

/** 100,000 in 15 seconds. */
const MAX_MS_PER_TIMER = 0.15;
/** The signal arms the timers, and must reach all before they fall due. A small trial tells how long that will take. */
const TRIAL_SHARE = 1 / 20;
const MARGIN = { factor: 1.4, ms: 500 };
const NEVER = "3000-01-01";
const MODEL = line("crowd", [
  { id: "signal", type: "catchEvent", trigger: { type: "signal", name: "go" } },
  { id: "timer", type: "catchEvent", trigger: { type: "timer", kind: "date", value: "${due}" } },
]);

async function crowdOf(server, size) {
  const { admin } = await server.tenant();
  await admin.deploy(MODEL);
  return {
    admin,
    start: () => startAll(admin, size, () => ({ process: "crowd" })),
    async signal(due) {
      await admin.mutate("broadcastSignal", { name: "go", variables: { due } });
      await untilStep(admin, "crowd", "signal", { finished: size });
    },
  };
}

async function expectedSignalMs(server, size) {
  const [trial, times] = [await crowdOf(server, Math.ceil(size * TRIAL_SHARE)), []];
  await trial.start();
  await timed(times, () => trial.signal(NEVER));
  return times[0] / TRIAL_SHARE;
}

export default {
  size: 10_000,
  unit: "waiting instances",
  async run(bench, size) {
    const { admin, start, signal } = await crowdOf(bench.server, size);
    await bench.once("Starting them, several in each request", start);
    const allowedMs = Math.max(bench.latest.value, await expectedSignalMs(bench.server, size)) * MARGIN.factor;
    const due = new Date(Date.now() + allowedMs + MARGIN.ms);
    await bench.once("A signal to all", () => signal(due));
    assert.ok(Date.now() < due, "the signal took so long that the timers did not fall due together");
    await sleep(due - Date.now());
    const fired = () => untilStep(admin, "crowd", "timer", { finished: size });
    await bench.once("Timers due together, until all have fired", fired, { atMost: size * MAX_MS_PER_TIMER });
    assert.equal(await count(admin, "status: COMPLETED"), size);
  },
};
