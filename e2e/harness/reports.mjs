// The requests that journeys and benchmarks make of reports.

import assert from "node:assert/strict";

/** @typedef {import("./client.mjs").Client} Client */

const FIGURES = "value count sum average minimum maximum";
const STARTS_PER_REQUEST = 100;
const STARTERS = 4;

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
export async function startEach(client, process, count, variablesAt) {
  /** @type {string[]} */
  const ids = [];
  let next = 0;
  const work = async () => {
    while (next < count) {
      const first = next;
      next = Math.min(count, next + STARTS_PER_REQUEST);
      const all = Array.from({ length: next - first }, (_, at) => at);
      const parameters = all.map((at) => `$i${at}: StartInstanceInput!`);
      const fields = all.map((at) => `s${at}: startInstance(input: $i${at}) { id }`);
      const inputs = Object.fromEntries(all.map((at) => [`i${at}`, { process, variables: variablesAt(first + at) }]));
      const { data, errors } = await client.request(`mutation(${parameters}) { ${fields} }`, inputs);
      assert.equal(errors, undefined);
      for (const at of all) ids[first + at] = data[`s${at}`].id;
    }
  };
  await Promise.all(Array.from({ length: STARTERS }, work));
  return ids;
}
