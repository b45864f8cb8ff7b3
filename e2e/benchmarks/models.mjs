// Checking, deploying, converting and rehearsing a large model, through GraphQL and the command line.

import assert from "node:assert/strict";
import { join } from "node:path";
import { commandsOf, folderWith } from "../harness/command-line.mjs";
import { STEP } from "./runner/bench.mjs";
import { branching } from "./runner/branching.mjs";

const RUNS = 3;
const CHECK = "query($input: CheckModelInput!) { checkModel(input: $input) { findings { severity } } }";
const CONVERT = "query($input: ConvertModelInput!) { convertModel(input: $input) { resources { name content } } }";
const COMPARE = '{ compareVersions(process: "large", fromVersion: 1, toVersion: 2) { differences { kind } } }';
const SCENARIOS = {
  people: { ann: [], max: [] },
  managers: { ann: "max" },
  scenarios: [
    {
      name: "The manager is asked",
      steps: [{ start: "large", as: "ann", with: { amount: 1 }, expect: { tasks: { a0: "max" } } }],
    },
  ],
};

export default {
  size: 200,
  unit: "nodes",
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    const model = branching(size);
    const time = (name, run) => bench.each(name, RUNS, run, { grows: STEP });
    const json = [{ name: "large.json", content: JSON.stringify(model) }];
    const check = (resources) => async () =>
      assert.deepEqual((await admin.query(CHECK, { input: { resources } })).findings, []);

    await time("Checking it as JSON", check(json));
    const converted = () => admin.query(CONVERT, { input: { resources: json, to: "BPMN" } });
    const { resources } = await bench.once("Converting it to BPMN, with a new diagram", converted);
    await time("Checking it as BPMN", check(resources));
    await time("Deploying it", async (at) => {
      const { processes } = await admin.deploy({ "large.json": { ...model, name: `Edition ${at}` } });
      assert.deepEqual(processes, [{ key: "large", version: at + 1 }]);
    });
    await time("Comparing two versions", async () => assert.equal((await admin.query(COMPARE)).differences.length, 1));
    const input = { process: "large", variables: { amount: 1 } };
    await bench.each("Starting it", RUNS * RUNS, () => admin.mutate("startInstance", input));

    const folder = folderWith(bench, { "large.json": model, "large.scenarios.json": SCENARIOS });
    const stepwell = commandsOf(admin);
    for (const args of [
      ["check", join(folder, "large.json")],
      ["test", folder],
      ["deploy", folder],
      ["start", "large", "--var", "amount=1"],
      ["instances"],
      ["export", folderWith(bench, {})],
    ]) {
      await bench.once(`stepwell ${args[0]}`, async () => {
        const { status, stdout, stderr } = stepwell(...args);
        assert.equal(status, 0, stdout + stderr);
      });
    }
  },
};
