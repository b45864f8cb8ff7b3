// What a server's database holds and writes.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { sql } from "../../harness/postgres.mjs";
import { AGAINST_PEERS } from "./peers.mjs";
import { bytesToStorage } from "./usage.mjs";

/** Tables that take less for each approval count in the sum, but get no row. */
const MIN_LISTED_BYTES = 20;
const SQLITE_SIZES = `SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name)
  WHERE aggregate = TRUE GROUP BY tbl_name`;
const POSTGRES_SIZES = "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables";

async function sqlite(folder, statement) {
  const args = ["-cmd", ".timeout 5000", join(folder, "stepwell.db"), statement];
  return (await promisify(execFile)("sqlite3", args)).stdout.trim();
}

async function sizeLines({ databaseUrl, data }) {
  if (databaseUrl) {
    await sql(databaseUrl, "CHECKPOINT");
    return sql(databaseUrl, POSTGRES_SIZES);
  }
  await sqlite(data, "PRAGMA wal_checkpoint(TRUNCATE)");
  return sqlite(data, SQLITE_SIZES);
}

/** The bytes of each table with its indexes, after a checkpoint. Dead rows and room left in pages count too. */
export async function bytesByTable(server) {
  const rows = (await sizeLines(server)).split("\n").map((line) => line.split("|"));
  return new Map(rows.map(([table, bytes]) => [table, Number(bytes)]));
}

/** Records what has been stored since `before`, for each of so many approvals. */
export async function recordStorage(bench, approvals, before) {
  const now = [...(await bytesByTable(bench.server))];
  const shares = now.map(([table, bytes]) => ({ table, bytes: (bytes - (before.get(table) ?? 0)) / approvals }));
  const sum = shares.reduce((sum, { bytes }) => sum + bytes, 0);
  bench.record("Stored for each finished approval", sum, "B", { grows: 1, ...AGAINST_PEERS.storedBytes });
  for (const { table, bytes } of shares.sort((a, b) => b.bytes - a.bytes)) {
    if (bytes >= MIN_LISTED_BYTES) bench.record(`Of that, in ${table}`, bytes, "B");
  }
}

/** PostgreSQL's write-ahead log, or all that a server on SQLite has handed to storage. */
async function bytesWritten({ databaseUrl, pid }) {
  return databaseUrl
    ? Number(await sql(databaseUrl, "SELECT pg_current_wal_insert_lsn() - '0/0'"))
    : bytesToStorage(pid);
}

/** As `bench.each`, and records the bytes that a run writes too. */
export async function eachWithWrites(bench, name, runs, run, options) {
  const before = await bytesWritten(bench.server);
  await bench.each(name, runs, run, options);
  bench.record(`${name}: written`, ((await bytesWritten(bench.server)) - before) / runs, "B", { grows: 1 });
}
