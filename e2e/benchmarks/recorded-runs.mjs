// Plays runs that other engines recorded, from `--models`, and compares the waits after every step.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually } from "../harness/index.mjs";
import { act } from "../harness/processes.mjs";
import { percentile, timed } from "./runner/bench.mjs";
import { spread } from "./runner/sampling.mjs";

const DISPUTED = new URL("../disputed-cases.txt", import.meta.url);
const SETTLING_MS = 5000;
/** Other engines have no waits of these kinds to record. */
const UNRECORDED_KINDS = ["CONDITION", "JOIN"];
const STATE = "status waits(first: 1000) { nodes { id kind elementId instanceId name } }";

const linesOf = (path) =>
  readFileSync(path, "utf8")
    .split("\n")
    .filter((line) => line.trim());
const label = ({ kind, elementId }) => `${kind} ${elementId}`;

function take(admin, instanceId, waits, step) {
  if (step.do === "set") return admin.mutate("setVariables", { instanceId, variables: step.with });
  const wait = waits.find((wait) => label(wait) === step.on);
  const [{ id, name }, variables] = [wait, step.with];
  if (step.do === "throw") return admin.mutate("throwJobError", { id, code: step.code });
  return {
    JOB: () => admin.mutate("completeJob", { id, variables }),
    TASK: () => admin.mutate("completeTask", { id, variables, overrideReason: "As recorded" }),
    TIMER: () => act(admin, "fireTimer", id),
    MESSAGE: () => admin.mutate("publishMessage", { name, instanceId: wait.instanceId }),
    SIGNAL: () => admin.mutate("broadcastSignal", { name }),
  }[wait.kind]();
}

/** Gives the instance, once it stands as the step was recorded to leave it. */
function reached(admin, id, step) {
  return eventually(async () => {
    const { status, waits } = await admin.query(`query($id: ID!) { instance(id: $id) { ${STATE} } }`, { id });
    const labels = waits.nodes.filter(({ kind }) => !UNRECORDED_KINDS.includes(kind)).map(label);
    if (step.incident) assert.match(labels.join(), /INCIDENT /);
    else assert.deepEqual([labels.sort(), status !== "RUNNING"], [step.waits, step.ended]);
    return { status, waits: waits.nodes };
  }, SETTLING_MS);
}

async function play(admin, process, [first, ...steps], times) {
  const { id } = await timed(times.start, () => admin.mutate("startInstance", { process, variables: first.with }));
  let state = await reached(admin, id, first);
  for (const step of steps) {
    state = await timed(times.step, () => take(admin, id, state.waits, step).then(() => reached(admin, id, step)));
  }
  if (state.status === "RUNNING") await admin.mutate("cancelInstance", { id });
}

export default {
  size: 10,
  unit: "cases at most",
  files: /\.jsonl$/,
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    const disputed = linesOf(DISPUTED).map((line) => line.split(" ")[0]);
    const all = bench.files.flatMap(linesOf).map((line) => JSON.parse(line));
    const cases = spread(
      all.filter(({ name }) => !disputed.includes(name)),
      size,
    );
    const times = { deployment: [], start: [], step: [] };
    await bench.rate("Cases deployed and played, 1 client", cases.length, async () => {
      for (const { name, models, process, runs } of cases) {
        try {
          await timed(times.deployment, () => admin.deploy(models, { force: true }));
          for (const run of runs) await play(admin, process, run, times);
        } catch (cause) {
          throw new Error(`${name}: ${cause.message}`, { cause });
        }
      }
    });
    for (const [name, taken] of Object.entries(times).filter(([, taken]) => taken.length > 0)) {
      bench.record(`A ${name}`, percentile(taken, 50), "ms", { grows: 1 });
      bench.record(`The slowest ${name}`, percentile(taken, 100), "ms");
    }
  },
};
