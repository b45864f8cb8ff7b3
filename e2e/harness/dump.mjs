// Everything that a server has stored, read past its API.

import { execFile } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { sql } from "./postgres.mjs";

/** @typedef {import("./server.mjs").Server} Server */

const SQLITE = `
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], timeout=10, isolation_level=None)
cell = lambda value: "\\\\x" + value.hex() if isinstance(value, bytes) else str(value).replace("\\n", " ")
for row in database.execute(sys.argv[2]): print("|".join(map(cell, row)))`;

/**
 * Runs one statement on either database, and gives its rows. Bytes are written as PostgreSQL writes them.
 * @param {Server} server
 * @param {string} statement
 */
export async function stored({ databaseUrl, data }, statement) {
  const args = ["-c", SQLITE, join(data, "stepwell.db"), statement];
  const output = databaseUrl
    ? await sql(databaseUrl, statement)
    : (await promisify(execFile)("python3", args, { maxBuffer: Infinity })).stdout;
  return output.split("\n").filter(Boolean);
}

/**
 * Each table with its columns.
 * @param {Server} server
 */
export async function columns(server) {
  const statement = server.databaseUrl
    ? "SELECT table_name, column_name, data_type = 'bytea' FROM information_schema.columns WHERE table_schema = 'public'"
    : `SELECT t.name, c.name, CASE c.type WHEN 'BLOB' THEN 't' ELSE 'f' END
       FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'`;
  /** @type {Map<string, { name: string, isBytes: boolean }[]>} */
  const tables = new Map();
  for (const [table, name, isBytes] of (await stored(server, statement)).map((row) => row.split("|"))) {
    if (/^(__|sqlite_)/.test(table)) continue;
    tables.set(table, [...(tables.get(table) ?? []), { name, isBytes: isBytes === "t" }]);
  }
  return tables;
}

/**
 * Each table that has rows, with every column of each row as lower-case text. Records hold their texts as they are.
 * @param {Server} server
 */
export async function dump(server) {
  const hex = (/** @type {string} */ name) => (server.databaseUrl ? `encode("${name}", 'hex')` : `hex("${name}")`);
  const selects = [...(await columns(server))].map(([table, all]) => {
    const cells = all.map(({ name, isBytes }) =>
      isBytes ? `'{{' || ${hex(name)} || '}}'` : `replace(CAST("${name}" AS TEXT), '\n', ' ')`,
    );
    return `SELECT '${table} ' || ${cells.map((cell) => `coalesce(${cell}, '')`).join(" || ' ' || ")} FROM ${table}`;
  });
  /** @type {Map<string, string[]>} */
  const tables = new Map();
  for (const row of await stored(server, selects.join(" UNION ALL "))) {
    const [table] = row.split(" ", 1);
    const text = row
      .slice(table.length)
      .replace(/{{([0-9a-f]*)}}/gi, (_, bytes) => Buffer.from(bytes, "hex").toString());
    if (!tables.has(table)) tables.set(table, []);
    tables.get(table)?.push(text.toLowerCase());
  }
  return tables;
}

/**
 * The tables in which any of these texts stands, in any letter case.
 * @param {Map<string, string[]>} tables
 * @param {string[]} texts
 */
export function holding(tables, ...texts) {
  const holds = (/** @type {string} */ row) => texts.some((text) => row.includes(text.toLowerCase()));
  return [...tables].flatMap(([table, rows]) => (rows.some(holds) ? [table] : [])).sort();
}

/**
 * Every file of the data folder, in the form of a dump.
 * @param {Server} server
 */
export function dumpFiles({ data }) {
  const files = readdirSync(data, { withFileTypes: true }).filter((entry) => entry.isFile());
  return new Map(files.map(({ name }) => [name, [readFileSync(join(data, name), "utf8").toLowerCase()]]));
}
