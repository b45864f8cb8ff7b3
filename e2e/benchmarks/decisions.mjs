// What a decision of many rules adds to a request, and how long it takes to check and deploy.
// Usage: node e2e/benchmarks/decisions.mjs sqlite|postgres [RULES]

import assert from "node:assert/strict";
import { benchmark, percentiles } from "../harness/benchmark.mjs";
import { dmn } from "../harness/decisions.mjs";

const RULES = Number(process.argv[3] ?? 1000);
const RUNS = 1000;
const REGIONS = ["north", "south", "east", "west"];
const EVALUATE = "query($input: EvaluateDecisionInput!) { evaluateDecision(input: $input) { value } }";

/** @param {number} rule */
const band = (rule) => Math.floor(rule / REGIONS.length) * 100;

await benchmark(async (server) => {
  const { admin } = await server.tenant();
  const rows = [];
  for (const count of [1, RULES]) {
    const key = `rates${count}`;
    const rules = Array.from({ length: count }, (_, rule) => [
      `[${band(rule)}..${band(rule) + 100})`,
      `"${REGIONS[rule % REGIONS.length]}"`,
      "not(false)",
      `${rule}`,
    ]);
    /** @type {[string, string][]} */
    const inputs = [
      ["amount", "double"],
      ["region", "string"],
      ["active", "boolean"],
    ];
    const file = dmn({ id: key, inputs, outputs: [["rate", "integer"]], rules });
    const deploying = await percentiles(1, () => admin.deploy({ [`${key}.dmn`]: file }));
    const at = await percentiles(RUNS, async (run) => {
      const rule = (run * 37) % count;
      const variables = { amount: band(rule) + 50, region: REGIONS[rule % REGIONS.length], active: true };
      assert.equal((await admin.query(EVALUATE, { input: { key, variables } })).value, rule);
    });
    rows.push({ rules: count, "deploy ms": deploying(0), "request p50 ms": at(50), "request p99 ms": at(99) });
  }
  console.table(rows);
});
