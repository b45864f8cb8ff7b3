// Previews and migrates a backlog, while a user goes on starting and completing requests.
//
//   STEPWELL=target/release/stepwell node e2e/benchmarks/migration.mjs [sqlite|postgres] [INSTANCES]

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { finished, previewMigration, startMany, startMigration } from "../harness/batches.mjs";
import { benchmark } from "../harness/benchmark.mjs";
import { line } from "../harness/processes.mjs";

const FULL_SIZE = 100_000;
const INSTANCES = Number(process.argv[3] ?? FULL_SIZE);
const MAX_SECONDS = { preview: 10, migration: 30 };
const MAX_P99_MS = 50;
const PAUSE_BETWEEN_REQUESTS_MS = 5;
const PLAN = { process: "rental", fromVersion: 1, toVersion: 2 };

/** @param {string[]} ids */
const steps = (...ids) => ids.map((id) => ({ id, type: "userTask", candidateGroups: "desk" }));

/**
 * Starts requests, reads the inbox and completes tasks until told to stop, and gives each request's milliseconds.
 * @param {import("../harness/client.mjs").Client} user
 * @param {() => boolean} goesOn
 */
async function work(user, goesOn) {
  /** @type {number[]} */
  const times = [];
  const timed = async (/** @type {() => Promise<any>} */ request) => {
    const began = performance.now();
    const answer = await request();
    times.push(performance.now() - began);
    await sleep(PAUSE_BETWEEN_REQUESTS_MS);
    return answer;
  };
  do {
    const { waits } = await timed(() => user.mutate("startInstance", { process: "rental" }, "waits { nodes { id } }"));
    await timed(() => user.query("{ tasks(filter: {inbox: true}, first: 20) { nodes { id name } } }"));
    await timed(() => user.mutate("completeTask", { id: waits.nodes[0].id }));
  } while (goesOn());
  return times.sort((a, b) => a - b);
}

/** @param {number | undefined} pid */
function peakMegabytes(pid) {
  if (process.platform !== "linux") return undefined;
  return Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024);
}

await benchmark(async (server) => {
  const tenant = await server.tenant();
  const [{ admin }, user] = [tenant, await tenant.user("clerk", "desk")];
  await admin.deploy(line("rental", steps("check", "sign")));
  await startMany(admin, "rental", INSTANCES, { amount: 1200, tenant: "Ann Example" });
  await admin.deploy(line("rental", steps("check", "supervise", "sign")));
  console.log(`Peak memory with ${INSTANCES} instances started: ${peakMegabytes(server.pid)} MB`);

  /** @param {() => Promise<number>} run Gives the number of instances that it moved, or would move. */
  async function measure(run) {
    let isRunning = true;
    const [working, began] = [work(user, () => isRunning), performance.now()];
    const moved = await run().finally(() => (isRunning = false));
    const [seconds, times] = [(performance.now() - began) / 1000, await working];
    assert.equal(moved, INSTANCES);
    return {
      seconds: Number(seconds.toFixed(2)),
      "per second": Math.round(INSTANCES / seconds),
      requests: times.length,
      "p99 ms": Number(times[Math.floor(times.length * 0.99)].toFixed(1)),
      "peak MB": peakMegabytes(server.pid),
    };
  }
  const preview = await measure(async () => (await previewMigration(admin, PLAN)).migratable);
  const migration = await measure(async () => (await finished(admin, await startMigration(admin, PLAN))).changed);
  console.table({ preview, migration });
  if (INSTANCES < FULL_SIZE) return;
  assert.ok(preview.seconds < (MAX_SECONDS.preview * INSTANCES) / FULL_SIZE, "the preview is too slow");
  assert.ok(migration.seconds < (MAX_SECONDS.migration * INSTANCES) / FULL_SIZE, "the migration is too slow");
  assert.ok(Math.max(preview["p99 ms"], migration["p99 ms"]) < MAX_P99_MS, "other requests are held up");
});
