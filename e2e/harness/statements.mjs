// The statements that a request runs, and the work that the database does for each.

import assert from "node:assert/strict";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "./postgres.mjs";

/**
 * `work` is in steps of SQLite's virtual machine, or in rows that PostgreSQL looked at.
 * @typedef {{ sql: string, work: number, request?: string }} Statement
 */

/** The environment of a server that is to be metered. */
export const TRACED = { STEPWELL_LOG: "trace", STEPWELL_LOG_FORMAT: "json" };

/** Whichever request comes next opens a connection, or reads its tenant's row anew, as a node does twice a second. */
const ROUTINE = /^(SET|PRAGMA) |FROM .tenants. WHERE \(.tenants.\..id. = /;
const PATIENCE_MS = 10_000;
const EXPLAINING = ["log_min_duration = 0", "log_analyze = on", "log_timing = off", "log_format = json"];
const INDEX_COLUMNS = `SELECT indexrelid::regclass, (SELECT string_agg(coalesce(attname, 'rtrim'), ' ' ORDER BY place)
  FROM unnest(indkey) WITH ORDINALITY key (number, place) LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = number)
  FROM pg_index`;

/**
 * A log reaches us a moment after the answer.
 * @param {() => Promise<boolean> | boolean} hasArrived
 */
async function until(hasArrived, lacking = () => "a line") {
  for (const deadline = Date.now() + PATIENCE_MS; !(await hasArrived()); await sleep(1)) {
    assert.ok(Date.now() < deadline, `the log lacks ${lacking()}`);
  }
}

export class Meter {
  /** @type {Plans | undefined} */
  #plans;

  /** @param {import("./server.mjs").Server} server It must have been started with `TRACED`. */
  constructor(server) {
    this.server = server;
    // A journey that fails prints the server's output.
    this.#lines();
  }

  /** Restarts the server, which empties its caches. From then on PostgreSQL tells of its work too. */
  async restart() {
    if (this.server.databaseUrl) this.#plans ??= await Plans.of(this.server.databaseUrl);
    await this.server.restart();
  }

  /**
   * The answer, the request's own statements, and those that ran meanwhile for no request, as commits do.
   * @param {import("./client.mjs").Client} client
   * @param {string} query
   * @param {Record<string, unknown>} [variables]
   */
  async request(client, query, variables) {
    this.#lines();
    await this.#plans?.skip();
    const response = await client.post(JSON.stringify({ query, variables }));
    const [id, answer] = [response.headers.get("x-request-id"), /** @type {any} */ (await response.json())];
    /** @type {any[]} */
    const lines = [];
    await until(() => {
      lines.push(...this.#lines());
      return lines.some(({ message, request }) => message === "answered" && request === id);
    });
    /** @type {Statement[]} */
    const all = lines
      .filter((line) => line.message === "statement" && !ROUTINE.test(line.sql))
      .map(({ sql, steps = 0, request }) => ({ sql, work: steps, request }));
    const own = all.filter(({ request }) => request === id);
    await this.#plans?.weigh(own);
    return { answer, own, beside: all.filter(({ request }) => !request) };
  }

  /** Takes the lines below warnings out of the server's output. */
  #lines() {
    const lines = this.server.output.split("\n");
    const isOurs = (/** @type {string} */ line, /** @type {number} */ at) =>
      at < lines.length - 1 && /^{.*"level":"(trace|debug|info)"/.test(line);
    this.server.output = lines.filter((line, at) => !isOurs(line, at)).join("\n");
    return lines.filter(isOurs).map((line) => JSON.parse(line));
  }
}

/** The plans that PostgreSQL has really run, from its log. */
class Plans {
  #read = 0;

  /**
   * @param {string} path
   * @param {Map<string, string[]>} indexes Each with its columns.
   */
  constructor(path, indexes) {
    this.path = path;
    this.indexes = indexes;
  }

  /** @param {string} url */
  static async of(url) {
    const settings = ["session_preload_libraries = auto_explain", ...EXPLAINING.map((it) => `auto_explain.${it}`)];
    const altering = settings.map((setting) => `ALTER DATABASE ${url.split("/").pop()} SET ${setting}`);
    await sql(url, `LOAD 'auto_explain'; ${altering.join("; ")}`);
    const rows = (await sql(url, INDEX_COLUMNS)).split("\n").map((row) => row.split("|"));
    const path = join(await sql(url, "SHOW data_directory"), "..", "log");
    return new Plans(path, new Map(rows.map(([name, columns]) => [name, columns.split(" ")])));
  }

  async skip() {
    await using(this.path, async (file) => (this.#read = (await file.stat()).size));
  }

  /** @param {Statement[]} statements */
  async weigh(statements) {
    let lacking = "";
    await until(
      async () => {
        const bytes = await using(this.path, async (file) => {
          const buffer = Buffer.alloc((await file.stat()).size - this.#read);
          return (await file.read({ buffer, position: this.#read })).buffer;
        });
        const plans = [...String(bytes).matchAll(/plan:\n(\t{\n[^]*?\n\t})\n/g)].map(([, json]) => JSON.parse(json));
        return statements.every((statement) => {
          const at = plans.findIndex((plan) => plan["Query Text"] === statement.sql);
          if (at >= 0) statement.work = this.#rowsLookedAt(plans.splice(at, 1)[0].Plan);
          else lacking = statement.sql;
          return at >= 0;
        });
      },
      () => `the plan of ${lacking}`,
    );
  }

  /**
   * @param {any} node
   * @returns {number}
   */
  #rowsLookedAt(node) {
    const below = (node.Plans ?? []).map((/** @type {any} */ child) => this.#rowsLookedAt(child));
    const rows = node["Relation Name"] ? node["Actual Rows"] + (node["Rows Removed by Filter"] ?? 0) : 0;
    if (node["Actual Loops"] > 0 && this.#skipsColumn(node)) return Infinity;
    return below.reduce((/** @type {number} */ a, /** @type {number} */ b) => a + b, rows * node["Actual Loops"]);
  }

  /**
   * Such a scan walks its index, and reports none of the entries that it passes over.
   * @param {any} node
   */
  #skipsColumn({ "Index Name": index, "Index Cond": condition = "" }) {
    const isBound = (/** @type {string} */ column) => new RegExp(`(?<![.\\w])${column}\\b`).test(condition);
    const bound = (this.indexes.get(index) ?? []).map(isBound);
    return bound.includes(false) && bound.lastIndexOf(true) > bound.indexOf(false);
  }
}

/**
 * @template T
 * @param {string} path
 * @param {(file: import("node:fs/promises").FileHandle) => Promise<T>} work
 */
async function using(path, work) {
  const file = await open(path);
  return work(file).finally(() => file.close());
}
