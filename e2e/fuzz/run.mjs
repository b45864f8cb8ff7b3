// Fuzzes a server of its own: `node e2e/fuzz/run.mjs [TARGET]... [--seconds N] [--seed N]`. See docs/testing.md.

import { parseArgs } from "node:util";
import { Sockets } from "../benchmarks/runner/sockets.mjs";
import { Server } from "../harness/server.mjs";
import { Random } from "./random.mjs";
import { targetsOn } from "./targets.mjs";
import { shrink, trial } from "./trial.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: "string", default: "60" }, seed: { type: "string", default: "1" } },
});
const [seconds, firstSeed] = [Number(values.seconds), Number(values.seed)];
if (!(seconds >= 0 && Number.isInteger(firstSeed))) throw new Error("--seconds and --seed each take a number");

/** @type {(() => Promise<void>)[]} */
const cleanUps = [];
const server = new Server(/** @type {any} */ ({ after: cleanUps.push.bind(cleanUps) }));
Object.assign(server, { sockets: new Sockets(server) });
/** Those of one place in the code are shown once. */
const faults = new Set();

/**
 * @param {string} name
 * @param {import("./targets.mjs").Targets[string]} target
 * @param {number} deadline
 */
async function fuzz(name, target, deadline) {
  const tally = { inputs: 0, taken: 0, faults: 0, slowestMs: 0, slowestSeed: firstSeed };
  do {
    const seed = firstSeed + tally.inputs++;
    const [input, began] = [target(new Random(seed)), Date.now()];
    const { taken, fault } = await trial(server, input);
    if (Date.now() - began > tally.slowestMs)
      Object.assign(tally, { slowestMs: Date.now() - began, slowestSeed: seed });
    tally.taken += Number(Boolean(taken));
    tally.faults += Number(Boolean(fault));
    const place = fault && `${name} ${/\S+\.rs:\d+/.exec(fault) ?? fault}`;
    if (!place || faults.has(place)) continue;
    faults.add(place);
    const least = await shrink(input.text, async (text) => (await trial(server, { ...input, text })).fault);
    console.log(`${name} --seed ${seed}: ${fault}\n  ${JSON.stringify(least)}\n`);
  } while (Date.now() < deadline);
  return tally;
}

try {
  const targets = await targetsOn(await server.start());
  const names = positionals.length > 0 ? positionals : Object.keys(targets);
  const unknown = names.find((name) => !(name in targets));
  if (unknown) throw new Error(`there is no target ${unknown}; there are ${Object.keys(targets).join(", ")}`);
  /** @type {Record<string, object>} */
  const tallies = {};
  for (const name of names)
    tallies[name] = await fuzz(name, targets[name], Date.now() + (seconds * 1000) / names.length);
  console.table(tallies);
  process.exitCode = faults.size > 0 ? 1 : 0;
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
