// A server's rows, read and changed behind its back, in the same way on either database.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { sql } from "./postgres.mjs";

/** @typedef {import("./server.mjs").Server} Server */

const SQLITE_CLIENT = `import sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None, timeout=20)
if not sys.argv[2].startswith("SELECT"): database.executescript(sys.argv[2])
else: print("\\n".join("|".join(map(str, row)) for row in database.execute(sys.argv[2])))`;

/**
 * Runs one `SELECT`, and gives its rows, a line each. Or runs any other statements.
 * @param {Server} server
 * @param {string} statement
 */
export async function behind(server, statement) {
  if (server.databaseUrl) return sql(server.databaseUrl, statement);
  const args = ["-c", SQLITE_CLIENT, join(server.data, "stepwell.db"), statement];
  return (await promisify(execFile)("python3", args)).stdout.trim();
}

/**
 * Every table that has a `tenant` column, with its other columns.
 * @param {Server} server
 */
export async function tenantTables(server) {
  const listing = server.databaseUrl
    ? `SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = 'public'`
    : `SELECT t.name, c.name, lower(c.type) FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'`;
  const all = (await behind(server, listing))
    .split("\n")
    .sort()
    .map((line) => line.split("|"));
  const columnsOf = (/** @type {string} */ table) =>
    all.filter((it) => it[0] === table && it[1] !== "tenant").map(([, name, type]) => ({ name, type }));
  return all.filter(([, column]) => column === "tenant").map(([name]) => ({ name, columns: columnsOf(name) }));
}

/**
 * A line for each row of the tenants whose numbers pass a condition such as `= 3`. It begins with the table's name.
 * @param {Server} server
 * @param {Awaited<ReturnType<typeof tenantTables>>} tables
 * @param {string} condition
 */
export async function tenantRows(server, tables, condition) {
  const shown = (/** @type {{ name: string, type: string }} */ { name, type }) => {
    if (!["text", "bytea", "blob"].includes(type)) return `CAST("${name}" AS ${type === "boolean" ? "INT" : "BIGINT"})`;
    if (!server.databaseUrl) return `CASE WHEN "${name}" IS NOT NULL THEN lower(hex("${name}")) END`;
    return `encode(${type === "text" ? `convert_to("${name}", 'UTF8')` : `"${name}"`}, 'hex')`;
  };
  const selects = tables.map(({ name, columns }) => {
    const cells = columns.map((column) => ` || ' ' || coalesce(CAST(${shown(column)} AS TEXT), 'null')`);
    return `SELECT '${name}'${cells.join("")} FROM "${name}" WHERE tenant ${condition}`;
  });
  return (await behind(server, selects.join(" UNION ALL "))).split("\n").filter(Boolean).sort();
}
