// For a state that no request brings about, or only after a long wait.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { sql } from "./postgres.mjs";

/**
 * Changes the server's rows behind its back.
 * @param {import("./server.mjs").Server} server
 * @param {string} statement
 */
export async function plant(server, statement) {
  if (server.databaseUrl) return sql(server.databaseUrl, statement);
  const program = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  return execFileSync("python3", ["-c", program, join(server.data, "stepwell.db"), statement]);
}
