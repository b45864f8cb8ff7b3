// Totals over all the approvals that are stored, a page of their rows, and their export.

import assert from "node:assert/strict";
import { exported, totals } from "../harness/reports.mjs";
import { STEP } from "./runner/bench.mjs";
import { DEPARTMENTS, KINDS, PROCESS, cents } from "./runner/office.mjs";

const RUNS = 3;
const MAX_TOTAL_MS = 1000;
const NEWLINE = 10;
const COLUMNS = ["$startedAt", "$initiator", "$department", "amount", "kind", "reason"];
const LARGE = { field: "amount", test: "AT_LEAST", value: 1500 };
const ROWS = "query($report: ReportInput!) { reportRows(report: $report, first: 50) { nodes { values } } }";

async function download(client, format) {
  const response = await exported(client, { process: PROCESS, columns: COLUMNS }, format);
  assert.equal(response.status, 200);
  let [bytes, lines] = [0, 0];
  for await (const chunk of response.body) {
    bytes += chunk.length;
    for (let at = -1; (at = chunk.indexOf(NEWLINE, at + 1)) >= 0;) lines++;
  }
  return { bytes, lines };
}

export default {
  stored: true,
  async run(bench, size) {
    const viewer = await bench.tenant.key({ scopes: ["VIEW"] });
    const total = (report) => totals(viewer, { process: PROCESS, measure: "amount", ...report });
    let [sum, large] = [0, 0];
    for (let at = 0; at < size; at++) [sum, large] = [sum + cents(at), large + Number(cents(at) >= LARGE.value * 100)];

    const { overall } = await bench.once("The first total", () => total({}), { atMost: MAX_TOTAL_MS });
    assert.deepEqual([overall.count, Number(overall.sum)], [size, sum / 100]);
    for (const [name, report, count, groupCount] of [
      ["by department", { groupBy: "$department" }, size, DEPARTMENTS],
      ["by month", { groupBy: "$startedAt" }, size],
      ["by a field, filtered", { groupBy: "kind", conditions: [LARGE] }, large, KINDS.length],
    ]) {
      const check = async () => {
        const { groups } = await total(report);
        assert.equal(
          groups.reduce((sum, group) => sum + group.count, 0),
          count,
        );
        if (groupCount) assert.equal(groups.length, groupCount);
      };
      await bench.each(`A total ${name}`, RUNS, check, { grows: STEP, atMost: MAX_TOTAL_MS });
    }
    await bench.each("A page of rows, filtered", RUNS, async () => {
      const { nodes } = await viewer.query(ROWS, {
        report: { process: PROCESS, columns: COLUMNS, conditions: [LARGE] },
      });
      assert.equal(nodes.length, Math.min(50, large));
    });
    await bench.once("Exporting them as CSV", async () =>
      assert.equal((await download(viewer, "csv")).lines, size + 1),
    );
    await bench.once("Exporting them as XLSX", async () => assert.ok((await download(viewer, "xlsx")).bytes > size));
  },
};
