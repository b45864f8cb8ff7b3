// A form with a long list, whose every row is validated and summed.

import assert from "node:assert/strict";
import { fails } from "../harness/index.mjs";
import { line } from "../harness/processes.mjs";
import { STEP } from "./runner/bench.mjs";

const RUNS = 5;
const ROW = [
  { type: "textfield", key: "article", validate: { required: true, pattern: "^A-[0-9]+$" } },
  { type: "number", key: "quantity", validate: { required: true, min: 1 } },
  { type: "number", key: "price", validate: { min: 0 } },
  { type: "select", key: "unit", values: ["piece", "box"].map((value) => ({ label: value, value })) },
  { type: "textfield", key: "remark", conditional: { hide: "=this.quantity < 3" } },
];
const FORM = {
  components: [
    { type: "dynamiclist", path: "lines", allowAddRemove: true, components: ROW },
    { type: "expression", key: "total", expression: "=sum(lines.price)" },
  ],
};

export default {
  size: 1000,
  unit: "rows",
  async run(bench, size) {
    const tenant = await bench.server.tenant();
    const buyer = await tenant.user("buyer");
    const review = { id: "review", type: "userTask", assignee: "buyer", form: FORM };
    await tenant.admin.deploy(line("order", [{ id: "start", type: "startEvent", form: FORM }, review]));
    const row = (at) => ({ article: `A-${at}`, quantity: 1 + (at % 5), price: 2, unit: "box" });
    const lines = Array.from({ length: size }, (_, at) => row(at));
    const submit = (lines) =>
      buyer.mutate("startInstance", { process: "order", variables: { lines } }, "waits { nodes { id } }");
    const time = (name, run) => bench.each(name, RUNS, run, { grows: STEP });

    const tasks = [];
    await time("Submitting it", async () => tasks.push((await submit(lines)).waits.nodes[0].id));
    await time("Refusing it for its last row", async () => {
      const { extensions } = await fails("INVALID_INPUT", submit(lines.with(-1, { ...row(0), article: "none" })));
      assert.deepEqual(
        extensions.fields.map(({ path }) => path),
        [`variables.lines.${size - 1}.article`],
      );
    });
    await time("Opening the task that shows it", async (at) => {
      const { data } = await buyer.query(`{ task(id: "${tasks[at]}") { form data } }`);
      assert.deepEqual([data.lines.length, data.total], [size, 2 * size]);
    });
    await time("Completing that task", (at) => buyer.mutate("completeTask", { id: tasks[at], variables: { lines } }));
  },
};
