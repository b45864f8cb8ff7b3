// One tenant's rows in every table, in the same form from either database.

import { stored } from "./dump.mjs";

/** @typedef {import("./server.mjs").Server} Server */

/**
 * Every table that has a `tenant` column, with its other columns.
 * @param {Server} server
 */
export async function tenantTables(server) {
  const listing = server.databaseUrl
    ? `SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = 'public'`
    : `SELECT t.name, c.name, lower(c.type) FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'`;
  const all = (await stored(server, listing)).sort().map((line) => line.split("|"));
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
  return (await stored(server, selects.join(" UNION ALL "))).sort();
}
