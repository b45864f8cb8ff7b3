// From starting the server, as after a crash, until it is ready and has answered.

import assert from "node:assert/strict";
import { percentile, timed } from "./runner/bench.mjs";

const STARTS = 3;
const MAX_READY_MS = 300;

export default {
  stored: true,
  async run(bench) {
    const { server, tenant } = bench;
    const [ready, answered] = [[], []];
    for (let at = 0; at < STARTS; at++) {
      await server.kill();
      await timed(ready, async () => assert.equal((await fetch(`${(await server.start()).url}/readyz`)).status, 200));
      const { nodes } = await timed(answered, () => tenant.admin.query("{ instances(first: 20) { nodes { id } } }"));
      assert.equal(nodes.length, 20);
    }
    bench.record("Ready after starting, slowest of three", percentile(ready, 100), "ms", {
      grows: 1,
      atMost: MAX_READY_MS,
    });
    bench.record("The first list after that", percentile(answered, 50), "ms", { grows: 1 });
  },
};
