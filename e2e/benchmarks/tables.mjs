// How long a large table takes to import, search and export, and how fast requests can draw on one of its rows.

import assert from "node:assert/strict";
import { inParallel } from "../harness/crowds.mjs";
import { line } from "../harness/processes.mjs";
import { SUPPLIERS, importRows, tableFile } from "../harness/tables.mjs";

const RUNS = 15;
const MAX_SEARCH_MS = 10;
const DRAWS = 100;
const CLIENTS = 10;
/** Enough for every pair of a place and a trade. */
const MIN_ROWS = 100;
const PLACES = "north south east west central upper lower coastal inland royal".split(" ");
const TRADES = "steel paper freight textile timber glass foods motors print energy".split(" ");
const SEARCH =
  'query($search: String) { tableRows(table: "suppliers", search: $search, first: 20) { nodes { values } } }';
const OPTIONS =
  'query($search: String) { formOptions(input: {process: "order", field: "supplier", search: $search}) { label } }';

const owner = (row) => `q${(row * 7919).toString(36)}`;
const trade = (row) => TRADES[row % 10];
const place = (row) => PLACES[Math.floor(row / 10) % 10];
const SEARCHES = {
  nothing: () => "",
  "a key": (row) => `S${row}`,
  "a rare word": owner,
  "a word in a tenth of the rows": trade,
  "a common and a rare word": (row) => `${trade(row)} ${owner(row)}`,
  "two common words": (row) => `${place(row)} ${trade(row)}`,
};

const FORM = {
  components: [{ type: "select", key: "supplier", properties: { table: "suppliers", labelColumns: "name" } }],
};
const DRAW = 'update_row("suppliers", "S1", #{ limit: table_row("suppliers", "S1").limit - 1 });';

export default {
  size: 10_000,
  unit: "rows",
  async run(bench, size) {
    const { admin } = await bench.server.tenant();
    await admin.deploy({
      ...tableFile(SUPPLIERS),
      ...line("order", [{ id: "start", type: "startEvent", form: FORM }]),
      ...line("draw", [{ id: "run", type: "scriptTask", script: DRAW }]),
    });
    const length = Math.max(size, MIN_ROWS);
    const lines = Array.from(
      { length },
      (_, row) => `S${row},${owner(row)} ${place(row)} ${trade(row)} Ltd,DE${row},${row}`,
    );
    await bench.once("Importing them", async () => {
      assert.equal((await importRows(admin, "suppliers", `code,name,iban,limit\n${lines.join("\n")}`)).created, length);
    });
    for (const format of ["csv", "xlsx"]) {
      await bench.once(`Exporting them as ${format.toUpperCase()}`, async () => {
        const headers = { authorization: `Bearer ${admin.token}` };
        const response = await fetch(`${bench.server.url}/tables/suppliers/rows.${format}`, { headers });
        assert.ok(response.ok && (await response.arrayBuffer()).byteLength > length);
      });
    }
    for (const [name, typed] of Object.entries(SEARCHES)) {
      for (const [where, query] of Object.entries({ "The grid": SEARCH, "A form": OPTIONS })) {
        const search = async (run) => {
          const found = await admin.query(query, { search: typed((run * 9973) % length) });
          assert.ok((found.nodes ?? found).length > 0);
        };
        await bench.each(`${where}, searching for ${name}`, RUNS, search, { atMost: MAX_SEARCH_MS });
      }
    }
    const draw = () => admin.mutate("startInstance", { process: "draw" });
    await bench.rate("Draws on one row, 10 clients", DRAWS, () => inParallel(CLIENTS, DRAWS, draw));
    const { nodes } = await admin.query(SEARCH, { search: `${owner(1)} DE1` });
    assert.equal(nodes.find(({ values }) => values.code === "S1").values.limit, 1 - DRAWS);
  },
};
