// How long a large table takes to import, search and export, and how fast requests can draw on one of its rows.
// Usage: node e2e/benchmarks/tables.mjs sqlite|postgres [ROWS]

import assert from "node:assert/strict";
import { benchmark, percentiles } from "../harness/benchmark.mjs";
import { line } from "../harness/processes.mjs";
import { SUPPLIERS, importRows, tableFile } from "../harness/tables.mjs";

const ROWS = Number(process.argv[3] ?? 100_000);
const RUNS = Math.min(ROWS / 10, 500);
const CLIENTS = 10;
const PLACES = "north south east west central upper lower coastal inland royal".split(" ");
const TRADES = "steel paper freight textile timber glass foods motors print energy".split(" ");
const SEARCH =
  'query($search: String) { tableRows(table: "suppliers", search: $search, first: 20) { nodes { values } } }';
const OPTIONS =
  'query($search: String) { formOptions(input: {process: "order", field: "supplier", search: $search}) { label } }';

const owner = (/** @type {number} */ row) => `q${(row * 7919).toString(36)}`;
const trade = (/** @type {number} */ row) => TRADES[row % 10];
const place = (/** @type {number} */ row) => PLACES[Math.floor(row / 10) % 10];
/** @type {Record<string, (row: number) => string>} */
const SEARCHES = {
  "no search": () => "",
  "a key": (row) => `S${row}`,
  "a rare word": owner,
  "a word in a tenth of the rows": trade,
  "a common and a rare word": (row) => `${trade(row)} ${owner(row)}`,
  "two common words": (row) => `${place(row)} ${trade(row)}`,
};

await benchmark(async (server) => {
  const { admin } = await server.tenant();
  const form = {
    components: [{ type: "select", key: "supplier", properties: { table: "suppliers", labelColumns: "name" } }],
  };
  const script = 'update_row("suppliers", "S1", #{ limit: table_row("suppliers", "S1").limit - 1 });';
  await admin.deploy({
    ...tableFile(SUPPLIERS),
    ...line("order", [{ id: "start", type: "startEvent", form }]),
    ...line("draw", [{ id: "run", type: "scriptTask", script }]),
  });
  const lines = Array.from(
    { length: ROWS },
    (_, row) => `S${row},${owner(row)} ${place(row)} ${trade(row)} Ltd,DE${row},${row}`,
  );
  const once = async (/** @type {() => Promise<unknown>} */ run) => (await percentiles(1, run))(0);
  const download = async (/** @type {string} */ format) => {
    const response = await fetch(`${server.url}/tables/suppliers/rows.${format}`, {
      headers: { authorization: `Bearer ${admin.token}` },
    });
    assert.ok((await response.arrayBuffer()).byteLength > ROWS);
  };
  const draws = async () => {
    for (let run = 0; run < RUNS / CLIENTS; run++) await admin.mutate("startInstance", { process: "draw" });
  };
  console.table({
    [`import of ${ROWS} rows, ms`]: await once(() =>
      importRows(admin, "suppliers", `code,name,iban,limit\n${lines.join("\n")}`),
    ),
    "export as CSV, ms": await once(() => download("csv")),
    "export as XLSX, ms": await once(() => download("xlsx")),
    [`${RUNS} draws on one row by ${CLIENTS} clients, ms`]: await once(() =>
      Promise.all(Array.from({ length: CLIENTS }, draws)),
    ),
  });
  const rows = [];
  for (const [name, typed] of Object.entries(SEARCHES)) {
    const time = (/** @type {string} */ query) =>
      percentiles(RUNS, async (run) => {
        const found = await admin.query(query, { search: typed((run * 9973) % ROWS) });
        assert.ok((found.nodes ?? found).length > 0);
      });
    const [grid, form] = [await time(SEARCH), await time(OPTIONS)];
    rows.push({
      search: name,
      "grid p50 ms": grid(50),
      "grid p99 ms": grid(99),
      "form p50 ms": form(50),
      "form p99 ms": form(99),
    });
  }
  console.table(rows);
});
