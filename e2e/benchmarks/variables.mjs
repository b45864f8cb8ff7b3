// Whether a step's cost depends on a large variable that it leaves alone.

import assert from "node:assert/strict";
import { line } from "../harness/processes.mjs";
import { eachWithWrites } from "./runner/storage.mjs";

const STEPS = 80;
const NEXT = "waits(first: 1) { nodes { id elementId } }";

export default {
  size: 100_000,
  unit: "bytes in a variable",
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    const steps = Array.from({ length: STEPS + 1 }, (_, at) => ({
      id: `step${at}`,
      type: "userTask",
      assignee: "boss",
    }));
    await admin.deploy(line("steps", steps));
    const input = { process: "steps", variables: { scan: "x".repeat(size) } };
    let { waits } = await bench.once("Starting with it", () => admin.mutate("startInstance", input, NEXT));
    await eachWithWrites(bench, "Completing a task beside it", STEPS, async (at) => {
      ({ waits } = (await admin.mutate("completeTask", { id: waits.nodes[0].id }, `instance { ${NEXT} }`)).instance);
      assert.equal(waits.nodes[0].elementId, `step${at + 1}`);
    });
  },
};
