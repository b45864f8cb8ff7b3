// Retention on a large store: how fast ended approvals go.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { retention, setRetention } from "../harness/lifecycle.mjs";

const SLICE_MS = 5000;
const POLL_MS = 50;

export default {
  stored: true,
  last: true,
  async run(bench, size) {
    const { admin } = bench.tenant;
    const input = { enabled: true, processes: [{ process: "approval", days: 0 }] };
    const preview = "query($input: RetentionInput!) { retentionPreview(input: $input) { instances } }";
    await bench.once("Previewing retention", async () => {
      assert.ok((await admin.query(preview, { input }))[0].instances > 0);
    });

    await setRetention(admin, input);
    let progress = await retention(admin);
    const began = performance.now();
    let [reached, reachedAt] = [0, began];
    while (progress.isWorking && progress.expired < size && performance.now() - began < SLICE_MS) {
      await sleep(POLL_MS);
      progress = await retention(admin);
      if (progress.expired > reached) [reached, reachedAt] = [progress.expired, performance.now()];
    }
    await setRetention(admin, { enabled: false });
    assert.ok(reached > 0);
    bench.record("Expiring ended approvals", reached / ((reachedAt - began) / 1000), "/s");
  },
};
