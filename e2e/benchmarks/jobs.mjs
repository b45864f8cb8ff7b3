// Leasing one job while others pile up, both waiting and leased; then how many jobs workers get through.
//
//   STEPWELL=target/release/stepwell node e2e/benchmarks/jobs.mjs [sqlite|postgres] [JOBS]

import assert from "node:assert/strict";
import { benchmark, percentiles } from "../harness/benchmark.mjs";
import { line } from "../harness/processes.mjs";

const JOBS = Number(process.argv[3] ?? 100_000);
const SAMPLES = Math.min(500, Math.floor(JOBS / 4));
const WORKERS = 16;
const JOBS_PER_LEASE = 20;

await benchmark(async (server) => {
  const tenant = await server.tenant();
  await tenant.admin.deploy(line("work", [{ id: "job", type: "serviceTask", topic: "work" }]));
  const worker = await tenant.key({ scopes: ["WORK"] });
  const lease = (/** @type {number} */ limit) =>
    worker.mutate("leaseJobs", { topics: ["work"], worker: "bench", limit, leaseSeconds: 3600 }, "lease job { id }");
  const together = (/** @type {() => Promise<void>} */ work) => Promise.all(Array.from({ length: WORKERS }, work));
  const fill = (/** @type {number} */ jobs) =>
    together(async () => {
      while (jobs-- > 0) await tenant.admin.mutate("startInstance", { process: "work" });
    });
  const leasing = async () => {
    const ms = await percentiles(SAMPLES, async () => assert.equal((await lease(1)).length, 1));
    return { "median ms": ms(50), "p99 ms": ms(99) };
  };

  await fill(SAMPLES);
  const few = await leasing();
  await fill(JOBS);
  let waiting = JOBS - SAMPLES;
  while (waiting > JOBS / 2) waiting -= (await lease(Math.min(1000, waiting - Math.floor(JOBS / 2)))).length;
  console.table({ [`${SAMPLES} jobs`]: few, [`${JOBS} jobs, half of them leased`]: await leasing() });

  const began = performance.now();
  let completed = 0;
  await together(async () => {
    for (let leased; (leased = await lease(JOBS_PER_LEASE)).length > 0; completed += leased.length) {
      await Promise.all(
        leased.map((/** @type {any} */ it) => worker.mutate("completeJob", { id: it.job.id, lease: it.lease })),
      );
    }
  });
  assert.equal(completed, waiting);
  console.log(`${Math.round((completed * 1000) / (performance.now() - began))} jobs leased and completed a second`);
});
