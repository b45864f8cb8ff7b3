// Checks models that other people drew, from `--models`. Findings are a right answer; an error or a crash is not.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { stepwell } from "../harness/server.mjs";
import { spread } from "./runner/sampling.mjs";

const CHECK = "query($input: CheckModelInput!) { checkModel(input: $input) { findings { code } } }";

export default {
  size: 10,
  unit: "files at most",
  files: /\.(bpmn|bpmn20\.xml|dmn)$/i,
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    const paths = spread(bench.files, size);
    const resources = paths.map((path) => ({ name: basename(path), content: readFileSync(path, "utf8") }));
    const check = (at) => admin.query(CHECK, { input: { resources: [resources[at]] } });
    const times = await bench.each("Checking one", paths.length, check);
    bench.record("Checking the slowest", Math.max(...times), "ms");
    await bench.once("stepwell check, of all", async () => {
      const { stdout } = stepwell(["check", "--format", "json", ...paths]);
      assert.equal(JSON.parse(stdout).length, paths.length);
    });
  },
};
