// What a decision of many rules adds to a request, and how long it takes to check and deploy.

import assert from "node:assert/strict";
import { dmn } from "../harness/decisions.mjs";
import { STEP } from "./runner/bench.mjs";

const RUNS = 200;
const REGIONS = ["north", "south", "east", "west"];
const INPUTS = Object.entries({ amount: "double", region: "string", active: "boolean" });
const EVALUATE = "query($input: EvaluateDecisionInput!) { evaluateDecision(input: $input) { value } }";

const band = (rule) => Math.floor(rule / REGIONS.length) * 100;
const region = (rule) => REGIONS[rule % REGIONS.length];

export default {
  size: 1000,
  unit: "rules",
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    const cells = (rule) => [`[${band(rule)}..${band(rule) + 100})`, `"${region(rule)}"`, "not(false)", `${rule}`];
    const rules = Array.from({ length: size }, (_, rule) => cells(rule));
    const file = dmn({ id: "rates", inputs: INPUTS, outputs: [["rate", "integer"]], rules });
    await bench.once("Checking and deploying it", () => admin.deploy({ "rates.dmn": file }));
    const evaluate = async (run) => {
      const rule = (run * 37) % size;
      const variables = { amount: band(rule) + 50, region: region(rule), active: true };
      assert.equal((await admin.query(EVALUATE, { input: { key: "rates", variables } })).value, rule);
    };
    await bench.each("Evaluating it", RUNS, evaluate, { grows: STEP });
  },
};
