// Loops over items: whether one item's cost depends on the others, and opening, closing and running a whole loop.

import assert from "node:assert/strict";
import { all, line } from "../harness/processes.mjs";
import { AGAINST_PEERS } from "./runner/peers.mjs";
import { eachWithWrites } from "./runner/storage.mjs";
import { untilCompleted, untilStep } from "./runner/waiting.mjs";

const SMALL_LOOP = 100;
const MAX_RUNS = 80;
const LOOP = { collection: "items", elementVariable: "item", outputElement: "result", outputCollection: "results" };

export default {
  size: 1000,
  unit: "items",
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    const double = { id: "double", type: "scriptTask", script: "item * 2", resultVariable: "result" };
    await admin.deploy({
      ...line("tasks", [{ id: "review", type: "userTask", assignee: "boss", multiInstance: LOOP }]),
      ...line("together", [{ ...double, multiInstance: LOOP }]),
      ...line("inTurn", [{ ...double, multiInstance: { ...LOOP, sequential: true } }]),
    });
    const start = async (process, length) =>
      (await admin.mutate("startInstance", { process, variables: { items: Array.from({ length }, (_, at) => at) } }))
        .id;
    const open = async (items) => {
      const id = await start("tasks", items);
      await untilStep(admin, "tasks", "review", { open: items });
      return id;
    };
    const cancel = async (id) => {
      await admin.mutate("cancelInstance", { id });
      await untilStep(admin, "tasks", "review", { open: 0 });
    };
    const timeItems = async (name, id, target) => {
      const page = async (page) => (await admin.query(`{ instance(id: "${id}") { waits(${page} } }`)).waits;
      const tasks = await all(page, "id", 1000);
      const runs = Math.min(MAX_RUNS, tasks.length - 1);
      const complete = async (at) => {
        const input = { id: tasks[Math.floor((at * tasks.length) / runs)].id, variables: { result: at } };
        assert.equal((await admin.mutate("completeTask", input, "status")).status, "COMPLETED");
      };
      await eachWithWrites(bench, name, runs, complete, { perSecond: true, ...target });
    };

    const small = await open(SMALL_LOOP);
    await timeItems("Items in a loop of 100", small, AGAINST_PEERS.smallLoop);
    await cancel(small);
    const large = await bench.once("Opening a loop of tasks", () => open(size));
    await timeItems("Items in a large loop", large, AGAINST_PEERS.largeLoop);
    await bench.once("Cancelling it", () => cancel(large));
    for (const [name, process] of Object.entries({ "all at once": "together", "one after another": "inTurn" })) {
      await bench.once(`A loop of scripts, ${name}`, async () => {
        const { results } = await untilCompleted(admin, await start(process, size));
        assert.deepEqual([results.length, results.at(-1)], [size, 2 * (size - 1)]);
      });
    }
  },
};
