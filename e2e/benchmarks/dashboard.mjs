// The dashboard's figures, and the time per step, over all that is stored.

import assert from "node:assert/strict";
import { PROCESS } from "./runner/office.mjs";

const RUNS = 20;
const DASHBOARD = `{ dashboard { running overdueTasks incidents days { date started completed }
  processes { process { key } running started ended averageSeconds } } }`;
const STEPS = `{ process(key: "${PROCESS}") { openInstances steps { elementId open finished averageSeconds } } }`;

export default {
  stored: true,
  async run(bench, size) {
    const { admin } = bench.tenant;
    await bench.each("The dashboard", RUNS, async () => {
      const { processes } = await admin.query(DASHBOARD);
      assert.equal(processes.find(({ process }) => process.key === PROCESS).ended, size);
    });
    await bench.each("Time per step", RUNS, async () => {
      const { steps } = await admin.query(STEPS);
      assert.equal(steps.find(({ elementId }) => elementId === "pay").finished, size);
    });
  },
};
