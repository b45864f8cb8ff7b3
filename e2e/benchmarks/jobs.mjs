// Leasing one job while others pile up, both waiting and leased; then how many jobs workers get through.

import assert from "node:assert/strict";
import { inParallel, startAll } from "../harness/crowds.mjs";
import { line } from "../harness/processes.mjs";

const MAX_RUNS = 100;
const MAX_LEASED_AT_ONCE = 1000;
const WORKERS = 8;
const JOBS_PER_LEASE = 20;

export default {
  size: 800,
  unit: "jobs",
  async run(bench, size) {
    const tenant = await bench.server.tenant();
    await tenant.admin.deploy(line("work", [{ id: "job", type: "serviceTask", topic: "work" }]));
    const worker = await tenant.key({ scopes: ["WORK"] });
    const lease = (limit) =>
      worker.mutate("leaseJobs", { topics: ["work"], worker: "bench", limit, leaseSeconds: 3600 }, "lease job { id }");
    await startAll(tenant.admin, size, () => ({ process: "work" }));
    const half = Math.floor(size / 2);
    for (let left = size; left > half;) left -= (await lease(Math.min(MAX_LEASED_AT_ONCE, left - half))).length;

    const runs = Math.min(MAX_RUNS, Math.ceil(half / 2));
    await bench.each("Leasing one, with half of them leased", runs, async () =>
      assert.equal((await lease(1)).length, 1),
    );
    let completed = 0;
    const work = async () => {
      for (let leased; (leased = await lease(JOBS_PER_LEASE)).length > 0; completed += leased.length) {
        await Promise.all(leased.map(({ job, lease }) => worker.mutate("completeJob", { id: job.id, lease })));
      }
    };
    await bench.rate("Jobs leased and completed, 8 workers", half - runs, () => inParallel(WORKERS, WORKERS, work));
    assert.equal(completed, half - runs);
  },
};
