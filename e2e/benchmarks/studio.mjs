// How soon findings follow an edit in the studio, from the input event to the frame that shows them, in real Chromium.
//
//   STEPWELL=target/release/stepwell node e2e/benchmarks/studio.mjs [sqlite|postgres] [ELEMENTS]

import { chromium } from "@playwright/test";
import assert from "node:assert/strict";
import { signIn } from "../browser/fixtures.mjs";
import { card, findings, importFile, shape, view } from "../browser/studio.mjs";
import { benchmark } from "../harness/benchmark.mjs";
import config from "../playwright.config.mjs";

/** Nodes. The flows between them come on top. */
const ELEMENTS = Number(process.argv[3] ?? 200);
const NODES_PER_BLOCK = 6;
const EDITS = 20;
const PAUSE_MS = 150;
const MAX_P95_MS = 200;

/** Choices and parallel forks in turn, each with two approvals that can reject. */
function model() {
  const nodes = [{ id: "join-1", type: "startEvent", form: { components: [{ type: "number", key: "amount" }] } }];
  const flows = [];
  const blocks = Math.ceil((ELEMENTS - 2) / NODES_PER_BLOCK);
  for (let at = 0; at < blocks; at++) {
    const [split, join, type] = [`split${at}`, `join${at}`, at % 2 ? "parallelGateway" : "exclusiveGateway"];
    nodes.push({ id: split, type }, { id: join, type });
    flows.push({ from: `join${at - 1}`, to: split });
    for (const [id, way] of [
      [`a${at}`, { condition: `amount > ${at}` }],
      [`b${at}`, { default: true }],
    ]) {
      nodes.push({ id, type: "userTask", name: `Step ${id}.`, managerLevel: 1 });
      nodes.push({ id: `${id}No`, type: "endEvent", outcome: "rejected", throw: { type: "terminate" } });
      flows.push({ from: split, to: id, ...(at % 2 ? {} : way) });
      flows.push({ from: id, to: join, outcome: "approved" }, { from: id, to: `${id}No`, outcome: "rejected" });
    }
  }
  nodes.push({ id: "end", type: "endEvent" });
  flows.push({ from: `join${blocks - 1}`, to: "end" });
  return { key: "large", nodes, flows };
}

/** Runs in the page: takes a step's approver away or gives it back, and waits for the mark to come or go. */
async function timeEdit(select, { value, mark }) {
  const isMarked = () => Boolean(globalThis.document.querySelector(mark));
  if (isMarked() === (value === "people")) throw new Error("the findings are there before the edit");
  const began = performance.now();
  select.value = value;
  select.dispatchEvent(new Event("change", { bubbles: true }));
  while (isMarked() !== (value === "people")) await new Promise(globalThis.requestAnimationFrame);
  // A timer that is set in a frame's callback fires once that frame is drawn.
  await new Promise((drawn) => setTimeout(drawn));
  return performance.now() - began;
}

async function timeEdits(page, mark) {
  const times = [];
  for (let at = 0; at < EDITS; at++) {
    await page.waitForTimeout(PAUSE_MS);
    times.push(await page.getByLabel("Goes to").evaluate(timeEdit, { value: at % 2 ? "manager" : "people", mark }));
  }
  times.sort((a, b) => a - b);
  return { "median ms": Math.round(times[EDITS / 2]), "p95 ms": Math.round(times[Math.ceil(EDITS * 0.95) - 1]) };
}

await benchmark(async (server) => {
  await server.tenant("acme");
  const browser = await chromium.launch(config.use.launchOptions);
  try {
    const page = await browser.newPage({ baseURL: server.url, viewport: config.use.viewport, locale: "en-GB" });
    await signIn(page, "acme", "boss", { at: "/studio" });
    const large = model();
    await importFile(page, {
      name: "large.json",
      mimeType: "application/json",
      buffer: Buffer.from(JSON.stringify(large)),
    });
    await findings(page).getByText("No problems").waitFor();
    await card(page, "Step a1\\.").click();
    const results = { "step list": await timeEdits(page, '[aria-label="Steps"] [data-tone="warning"]') };
    await view(page, "Modeler");
    await shape(page, "a1").waitFor();
    results.modeler = await timeEdits(page, ".mark-warning");
    console.log(`${large.nodes.length} nodes and ${large.flows.length} flows`);
    console.table(results);
    assert.ok(
      Object.values(results).every((result) => result["p95 ms"] < MAX_P95_MS),
      "findings follow too slowly",
    );
  } finally {
    await browser.close();
  }
});
