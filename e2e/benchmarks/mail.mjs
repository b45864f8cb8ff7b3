// What a large role with addresses costs the command that gives it a task, and how soon its mail is written.
//
//   STEPWELL=target/release/stepwell node e2e/benchmarks/mail.mjs [sqlite|postgres] [HOLDERS]

import assert from "node:assert/strict";
import { benchmark, percentiles } from "../harness/benchmark.mjs";
import { eventually } from "../harness/index.mjs";
import { line } from "../harness/processes.mjs";

const HOLDERS = Number(process.argv[3] ?? 5000);
const STARTS = 10;
const FAN_OUT_TIMEOUT_MS = 300_000;

await benchmark(async (server) => {
  const figures = {};
  for (const hasAddresses of [false, true]) {
    const { admin } = await server.tenant();
    const rows = Array.from({ length: HOLDERS }, (_, at) => `u${at},desk,${hasAddresses ? `u${at}@example.com` : ""}`);
    await admin.mutate("importUsers", { text: ["username,roles,email", ...rows].join("\n") }, "__typename");
    await admin.deploy(line("case", [{ id: "review", type: "userTask", candidateGroups: "desk" }]));
    const start = () => admin.mutate("startInstance", { process: "case" });
    const began = performance.now();
    const { id } = await start();
    const isWritten = async () => {
      const { nodes } = await admin.query("{ mailLog(first: 1) { nodes { to instanceId } } }");
      assert.deepEqual(nodes, [{ to: [`u${HOLDERS - 1}@example.com`], instanceId: id }]);
    };
    if (hasAddresses) await eventually(isWritten, FAN_OUT_TIMEOUT_MS);
    const written = hasAddresses ? { "all mail written, ms": Math.round(performance.now() - began) } : {};
    const ms = await percentiles(STARTS, start);
    figures[`${HOLDERS} holders ${hasAddresses ? "with" : "without"} addresses`] = {
      "start, median ms": ms(50),
      ...written,
    };
  }
  console.table(figures);
});
