// The first page of a list, and its count.

import assert from "node:assert/strict";
import { STEP } from "./bench.mjs";

const PAGE_ITEMS = 20;
const RUNS = 9;
/** A slow list is asked once. */
const WITHIN_MS = 100;

/**
 * Times a list's first page. Only instances have a count too.
 * @param {import("./bench.mjs").Bench} bench
 * @param {string} name
 * @param {{ client: any, list: string, filter?: string, select?: string, total: number, sifts?: boolean }} list
 *   `filter` is its arguments. One that `sifts` tests item after item, so its page grows with the size, up to
 *   the server's limit, where it ends short. Any other is followed until the page is full.
 */
export async function timeList(bench, name, { client, list, filter = "", select = "id", total, sifts }) {
  const wanted = Math.min(total, PAGE_ITEMS);
  const query = `query($after: String) { ${list}(${filter} first: ${PAGE_ITEMS}, after: $after) {
    nodes { ${select} } pageInfo { hasNextPage endCursor } } }`;
  const page = async () => {
    let [found, after] = [0, null];
    do {
      const { nodes, pageInfo } = await client.query(query, { after });
      [found, after] = [found + nodes.length, pageInfo.hasNextPage && pageInfo.endCursor];
      if (sifts && after) return;
    } while (found < wanted && after);
    assert.equal(Math.min(found, PAGE_ITEMS), wanted, `${name}: ${found} items, not ${wanted}`);
  };
  const count = async () => {
    const { totalCount } = await client.query(`{ ${list}(${filter} first: 0) { totalCount } }`);
    assert.equal(totalCount, total, `${name}: a count of ${totalCount}, not ${total}`);
  };
  await bench.each(name, RUNS, page, { withinMs: WITHIN_MS, grows: sifts ? STEP : 1 });
  if (list !== "instances") return;
  await bench.each(`${name}: count`, RUNS, count, {
    withinMs: WITHIN_MS,
    grows: sifts || total > PAGE_ITEMS ? STEP : 1,
  });
}
