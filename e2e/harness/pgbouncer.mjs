// A real PgBouncer on loopback, in transaction mode.

import { spawn } from "node:child_process";
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eventually } from "./index.mjs";
import { freePort, owner, sql } from "./postgres.mjs";

const DEBIAN_PROGRAM = "/usr/sbin/pgbouncer";

/**
 * Stands before a PostgreSQL until the test ends, and gives the URL of the same database through it.
 * @param {{ after: (cleanUp: () => unknown) => void }} context
 * @param {string} databaseUrl
 * @param {Record<string, string | number>} settings
 */
export async function pgbouncer(context, databaseUrl, settings = {}) {
  const [url, port] = [new URL(databaseUrl), await freePort()];
  const folder = mkdtempSync(join(tmpdir(), "stepwell-pgbouncer-"));
  chmodSync(folder, 0o755);
  const all = {
    listen_addr: "127.0.0.1",
    listen_port: port,
    unix_socket_dir: "",
    auth_type: "any",
    pool_mode: "transaction",
    // Else a client would mostly get the session that it has just given back.
    server_round_robin: 1,
    server_login_retry: 1,
    query_wait_timeout: 5,
    ...settings,
  };
  const lines = ["[databases]", `* = host=127.0.0.1 port=${url.port} user=${url.username}`, "[pgbouncer]"];
  lines.push(...Object.entries(all).map(([name, value]) => `${name} = ${value}`));
  const file = join(folder, "pgbouncer.ini");
  writeFileSync(file, `${lines.join("\n")}\n`);
  const child = spawn(existsSync(DEBIAN_PROGRAM) ? DEBIAN_PROGRAM : "pgbouncer", [file], {
    stdio: "ignore",
    ...owner(),
  });
  context.after(() => {
    child.kill("SIGKILL");
    rmSync(folder, { recursive: true });
  });
  url.port = String(port);
  await eventually(() => sql(url.href, "SELECT 1"));
  return url.href;
}
