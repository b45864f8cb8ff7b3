// How a release's databases are kept in its folder here, and put back for a later one to open.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { exportTenant, importTenant, resumeTenant } from "../harness/archives.mjs";
import { stored } from "../harness/dump.mjs";
import { ALLOW_LOOPBACK } from "../harness/index.mjs";
import { program } from "../harness/postgres.mjs";

/** What is stored is bound to these, so they can never change. The port is that of the tenant's other system. */
export const PEER_PORT = 23817;
export const PASSWORD = "a password that is kept";
export const ENVIRONMENT = { ...ALLOW_LOOPBACK, STEPWELL_SECRET_KEY: "57".repeat(32) };

/** Only the newest `psql` and PostgreSQL know these lines. */
const UNPORTABLE = /^(\\(un)?restrict |SET transaction_timeout).*\n/gm;

const folder = new URL(".", import.meta.url);
export const RELEASES = readdirSync(folder).filter((name) => /^\d/.test(name));

function paths(release, { databaseUrl }) {
  const names = databaseUrl ? ["postgres.sql.gz", "postgres.json"] : ["sqlite.db.gz", "sqlite.json"];
  return names.map((name) => new URL(`${release}/${name}`, folder));
}

async function contents(server) {
  if (server.databaseUrl) {
    const args = ["--no-owner", "--no-privileges", server.databaseUrl];
    return execFileSync(program("pg_dump"), args, { encoding: "utf8", maxBuffer: Infinity }).replace(UNPORTABLE, "");
  }
  const copy = join(server.data, "copy.db");
  await stored(server, `VACUUM INTO '${copy}'`);
  return readFileSync(copy);
}

/** Keeps the database of a server that has stopped, with what its users would have noted down. */
export async function keep(release, server, notes) {
  const [database, noted] = paths(release, server);
  mkdirSync(new URL(".", database), { recursive: true });
  writeFileSync(database, gzipSync(await contents(server), { level: 9 }));
  writeFileSync(noted, `${JSON.stringify(notes, null, 2)}\n`);
}

/** The tenant's archive goes with the notes of the SQLite database, from which it is exported. */
export async function keepArchive(release, server) {
  const archive = await exportTenant(await server.operator(), "acme", { passphrase: PASSWORD, keepRunning: true });
  mkdirSync(new URL(`${release}/`, folder), { recursive: true });
  writeFileSync(new URL(`${release}/acme.tar.gz`, folder), archive);
}

/** Starts a new server, imports the archive there, and gives the notes. */
export async function bringIn(release, server) {
  const operator = await (await server.start()).operator();
  await importTenant(operator, readFileSync(new URL(`${release}/acme.tar.gz`, folder)), { passphrase: PASSWORD });
  await resumeTenant(operator, "acme");
  return JSON.parse(readFileSync(paths(release, {})[1], "utf8"));
}

/** Fills the database of a server that has not started, and gives the notes. */
export function putBack(release, server) {
  const [database, noted] = paths(release, server);
  const input = gunzipSync(readFileSync(database));
  if (server.databaseUrl) {
    execFileSync(program("psql"), ["-Xq", "-v", "ON_ERROR_STOP=1", server.databaseUrl], { input });
  } else {
    mkdirSync(server.data, { mode: 0o700 });
    writeFileSync(join(server.data, "stepwell.db"), input, { mode: 0o600 });
  }
  return JSON.parse(readFileSync(noted, "utf8"));
}
