// Parallel branches, subprocesses inside each other, and calls, both wide and deep.

import assert from "node:assert/strict";
import { inParallel } from "../harness/crowds.mjs";
import { line } from "../harness/processes.mjs";
import { STEP } from "./runner/bench.mjs";
import { untilCompleted } from "./runner/waiting.mjs";

/** Branches for each level of nesting, which has much the lower limit. */
const WIDTH_PER_LEVEL = 10;
const RUNS = 5;
const MAX_TIMED_TASKS = 40;
const CLIENTS = 32;
const NEXT = "id waits(first: 1000) { nodes { id kind } }";

const task = (id) => ({ id, type: "userTask", assignee: "boss" });

function parallel(width) {
  const branches = Array.from({ length: width }, (_, at) => task(`branch${at}`));
  const gateways = ["fork", "join"].map((id) => ({ id, type: "parallelGateway" }));
  const nodes = [{ id: "start", type: "startEvent" }, ...gateways, ...branches, { id: "end", type: "endEvent" }];
  const inner = branches.flatMap(({ id }) => [
    ["fork", id],
    [id, "join"],
  ]);
  const flows = [["start", "fork"], ...inner, ["join", "end"]].map(([from, to]) => ({ from, to }));
  return { "parallel.json": { key: "parallel", nodes, flows } };
}

function nested(depth) {
  const [nodes, flows] = [[], []];
  for (let level = 0; level <= depth; level++) {
    const [start, id, end] = ["start", "step", "end"].map((name) => `${name}${level}`);
    const own = [
      { id: start, type: "startEvent" },
      level < depth ? { id, type: "subProcess" } : task(id),
      { id: end, type: "endEvent" },
    ];
    nodes.push(...own.map((node) => (level > 0 ? { ...node, parent: `step${level - 1}` } : node)));
    flows.push({ from: start, to: id }, { from: id, to: end });
  }
  return { "nested.json": { key: "nested", nodes, flows } };
}

function calling(width, depth) {
  const call = (process) => ({ id: "call", type: "callActivity", process });
  const levels = Array.from({ length: depth }, (_, at) => line(`level${at}`, [call(`level${at + 1}`)]));
  const wide = line("wide", [{ ...call(`level${depth}`), multiInstance: { count: width } }]);
  return Object.assign(wide, ...levels, line(`level${depth}`, [task("innermost")]));
}

export default {
  size: 90,
  unit: "branches or calls, and a tenth as many levels",
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    const depth = Math.ceil(size / WIDTH_PER_LEVEL);
    await bench.once("Deploying them", () =>
      admin.deploy({ ...parallel(size), ...nested(depth), ...calling(size, depth) }),
    );
    const start = (process) => admin.mutate("startInstance", { process }, NEXT);

    for (const [name, process] of Object.entries({ branches: "parallel", calls: "wide" })) {
      const { id, waits } = await bench.once(`Opening parallel ${name}`, () => start(process));
      assert.equal(waits.nodes.length, size);
      const complete = (at) => admin.mutate("completeTask", { id: waits.nodes[at].id });
      const timedOnes = Math.min(size, MAX_TIMED_TASKS);
      await bench.each(`Completing one of the ${name}`, timedOnes, complete);
      await inParallel(CLIENTS, size - timedOnes, (at) => complete(timedOnes + at));
      await untilCompleted(admin, id);
    }
    for (const [name, process] of Object.entries({ subprocesses: "nested", calls: "level0" })) {
      const through = async () => {
        const { id, waits } = await start(process);
        await admin.mutate("completeTask", { id: waits.nodes[0].id });
        await untilCompleted(admin, id);
      };
      await bench.each(`Into nested ${name}, and out again`, RUNS, through, { grows: STEP });
    }
  },
};
