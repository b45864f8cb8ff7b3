// Previews and migrates a backlog, while a user goes on starting and completing requests.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { finished, previewMigration, startMigration } from "../harness/batches.mjs";
import { startAll } from "../harness/crowds.mjs";
import { line } from "../harness/processes.mjs";
import { percentile, timed } from "./runner/bench.mjs";
import { AGAINST_PEERS } from "./runner/peers.mjs";

const MIN_PREVIEWS_PER_SECOND = 10_000;
const MAX_P99_MS = 50;
const PAUSE_BETWEEN_REQUESTS_MS = 5;
const PLAN = { process: "rental", fromVersion: 1, toVersion: 2 };

const steps = (...ids) => ids.map((id) => ({ id, type: "userTask", candidateGroups: "desk" }));

/** Starts requests, reads the inbox and completes tasks until told to stop, and gives each request's milliseconds. */
async function work(user, goesOn) {
  const times = [];
  const paced = (request) => timed(times, request).finally(() => sleep(PAUSE_BETWEEN_REQUESTS_MS));
  do {
    const { waits } = await paced(() => user.mutate("startInstance", { process: "rental" }, "waits { nodes { id } }"));
    await paced(() => user.query("{ tasks(filter: {inbox: true}, first: 20) { nodes { id name } } }"));
    await paced(() => user.mutate("completeTask", { id: waits.nodes[0].id }));
  } while (goesOn());
  return times;
}

export default {
  size: 2000,
  unit: "instances",
  async run(bench, size) {
    const tenant = await bench.server.tenant();
    const [{ admin }, user] = [tenant, await tenant.user("clerk", "desk")];
    await admin.deploy(line("rental", steps("check", "sign")));
    await startAll(admin, size, () => ({ process: "rental", variables: { amount: 1200, tenant: "Ann Example" } }));
    await admin.deploy(line("rental", steps("check", "supervise", "sign")));

    let isRunning = true;
    const migrate = async () => {
      const preview = async () => assert.equal((await previewMigration(admin, PLAN)).migratable, size);
      await bench.rate("Instances previewed", size, preview, { atLeast: MIN_PREVIEWS_PER_SECOND });
      const move = async () => assert.equal((await finished(admin, await startMigration(admin, PLAN))).changed, size);
      await bench.rate("Migrations", size, move, AGAINST_PEERS.migrations);
    };
    const [times] = await Promise.all([work(user, () => isRunning), migrate().finally(() => (isRunning = false))]);
    bench.record("Other requests meanwhile, 99th percentile", percentile(times, 99), "ms", { atMost: MAX_P99_MS });
  },
};
