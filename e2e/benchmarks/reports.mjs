// Totals over a million requests, and their export.
//
//   STEPWELL=target/release/stepwell node e2e/benchmarks/reports.mjs [sqlite|postgres] [REQUESTS]

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { benchmark, percentiles } from "../harness/benchmark.mjs";
import { PASSWORD } from "../harness/index.mjs";
import { line } from "../harness/processes.mjs";
import { exported, startEach, totals } from "../harness/reports.mjs";

const REQUESTS = Number(process.argv[3] ?? 1_000_000);
const DEPARTMENTS = 20;
const RUNS = 5;
const MAX_TOTAL_MS = 1000;
const MAX_EXPORT_GROWTH_MB = 64;
const SAMPLE_MS = 50;

const components = [
  { type: "number", key: "amount" },
  { type: "select", key: "kind", values: ["travel", "meals", "tools"].map((value) => ({ label: value, value })) },
  { type: "textfield", key: "reason" },
];
const cents = (at) => (at * 7919) % 100_000;
const claim = (at) => ({ amount: cents(at) / 100, kind: components[1].values[at % 3].value, reason: `Claim ${at}` });
const REPORTS = {
  "by department": { groupBy: "$department" },
  "by month": { groupBy: "$startedAt" },
  "by field, filtered": { groupBy: "kind", conditions: [{ field: "amount", test: "AT_LEAST", value: 500 }] },
};

/** What the server has allocated, without the files that it maps. */
const megabytes = ({ pid }) => Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

async function fill(tenant) {
  const start = { id: "start", type: "startEvent", form: "claim" };
  await tenant.admin.deploy({ ...line("claims", [start]), "claim.form": { id: "claim", components } });
  const share = Math.ceil(REQUESTS / DEPARTMENTS);
  const starters = [];
  for (let at = 0; at < DEPARTMENTS; at++) {
    const { id } = await tenant.admin.mutate("createDepartment", { name: `Department ${at}` });
    await tenant.admin.mutate("createUser", { username: `user${at}`, password: PASSWORD, departmentId: id });
    starters.push(await tenant.admin.signIn(tenant.slug, `user${at}`));
  }
  const count = (at) => Math.max(0, Math.min(share, REQUESTS - at * share));
  await Promise.all(starters.map((user, at) => startEach(user, "claims", count(at), (n) => claim(at * share + n))));
}

async function measureExport(server, client, format) {
  const [before, began] = [megabytes(server), performance.now()];
  let [peak, bytes, lines] = [before, 0, 0];
  const sampling = setInterval(() => (peak = Math.max(peak, megabytes(server))), SAMPLE_MS);
  const columns = ["$startedAt", "$initiator", "$department", "amount", "kind", "reason"];
  for await (const chunk of (await exported(client, { process: "claims", columns }, format)).body) {
    bytes += chunk.length;
    if (format === "csv") for (const byte of chunk) lines += Number(byte === 10);
  }
  clearInterval(sampling);
  if (format === "csv") assert.equal(lines, REQUESTS + 1);
  const seconds = Math.round((performance.now() - began) / 100) / 10;
  return { seconds, "file MB": Math.round(bytes / 2 ** 20), "memory growth MB": Math.round(peak - before) };
}

await benchmark(async (server) => {
  const tenant = await server.tenant();
  await fill(tenant);
  const admin = await tenant.key({ scopes: ["VIEW"] });
  const total = (report) => totals(admin, { process: "claims", measure: "amount", ...report });

  const first = await percentiles(1, () => total({}));
  let sum = 0;
  for (let at = 0; at < REQUESTS; at++) sum += cents(at);
  const { overall } = await total({});
  assert.deepEqual([overall.count, overall.sum], [REQUESTS, String(sum / 100)]);

  const times = {};
  for (const [name, report] of Object.entries(REPORTS)) {
    const ms = await percentiles(RUNS, () => total(report));
    times[name] = { "median ms": ms(50), "slowest ms": ms(99) };
  }
  console.table({ [`first of ${REQUESTS}`]: { "median ms": first(0) }, ...times });
  const files = { csv: await measureExport(server, admin, "csv"), xlsx: await measureExport(server, admin, "xlsx") };
  console.table(files);
  for (const time of Object.values(times)) assert.ok(time["median ms"] < MAX_TOTAL_MS, "a total is too slow");
  for (const file of Object.values(files))
    assert.ok(file["memory growth MB"] < MAX_EXPORT_GROWTH_MB, "an export grows");
});
