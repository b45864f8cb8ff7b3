// Reading an instance that has lived long, and taking it one step further.

import assert from "node:assert/strict";
import { all, line } from "../harness/processes.mjs";
import { STEP } from "./runner/bench.mjs";
import { untilStep } from "./runner/waiting.mjs";

const RUNS = 9;
const PAGE_ITEMS = 20;
const ENTRY = "kind at elementId elementName actor { username } detail value";

export default {
  size: 1000,
  unit: "steps",
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    const count = {
      id: "count",
      type: "scriptTask",
      script: "n += 1;",
      multiInstance: { count: size, sequential: true },
    };
    await admin.deploy(line("long", [count, { id: "rest", type: "userTask", assignee: "boss" }]));
    const { id } = await admin.mutate("startInstance", { process: "long", variables: { n: 0 } });
    await untilStep(admin, "long", "rest", { open: 1 });
    const read = (select) => admin.query(`{ instance(id: "${id}") { ${select} } }`);
    const history = async (page) => (await read(`history(${page}`)).history;

    const entries = await bench.once("All its history, in pages of 1,000", () => all(history, ENTRY, 1000));
    assert.equal(entries.findLast(({ kind }) => kind === "VARIABLE_SET").value, size);
    await bench.each("The first page of its history", RUNS, async () => {
      assert.deepEqual(
        (await history(`first: ${PAGE_ITEMS}) { nodes { ${ENTRY} } }`)).nodes,
        entries.slice(0, PAGE_ITEMS),
      );
    });
    const visited = async () => assert.ok((await read("visited explanation variables")).visited.includes("count"));
    await bench.each("Where it has been, and why it waits", RUNS, visited, { grows: STEP });
    await bench.each("Setting a variable", RUNS, (n) =>
      admin.mutate("setVariables", { instanceId: id, variables: { n } }),
    );
  },
};
