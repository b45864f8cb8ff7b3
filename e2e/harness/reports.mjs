// The requests that journeys and benchmarks make of reports.

import assert from "node:assert/strict";
import { startAll } from "./crowds.mjs";

/** @typedef {import("./client.mjs").Client} Client */

const FIGURES = "value count sum average minimum maximum";
const STARTERS = { clients: 4, perRequest: 100 };

/**
 * Asks until the totals are no longer being prepared.
 * @param {Client} client
 * @param {object} report
 */
export async function totals(client, report) {
  const select = `preparing overall { ${FIGURES} } groups { ${FIGURES} }`;
  for (;;) {
    const found = await client.query(`query($report: ReportInput!) { reportTotals(report: $report) { ${select} } }`, {
      report,
    });
    if (found.preparing === null) return found;
    assert.deepEqual([found.overall, found.groups], [null, []]);
  }
}

/**
 * @param {Client} client
 * @param {object} report
 */
export function exported({ server, token }, report, format = "csv") {
  const query = new URLSearchParams({ report: JSON.stringify(report) });
  return fetch(`${server.url}/report.${format}?${query}`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
}

/**
 * Starts many requests, each with variables of its own, and gives their ids in the same order.
 * @param {Client} client
 * @param {string} process
 * @param {number} count
 * @param {(at: number) => object} variablesAt
 */
export function startEach(client, process, count, variablesAt) {
  return startAll(client, count, (at) => ({ process, variables: variablesAt(at) }), STARTERS);
}
