// Approvals on a database that holds many, against the same database when it was empty.

import { recordStorage } from "./runner/storage.mjs";

const CLIENTS = 32;
const APPROVALS = 12_000;
const MIN_PERCENT = 80;

/** Approvals a second, by office. */
const emptyRates = new WeakMap();

async function measure(bench, name) {
  const count = Math.ceil(APPROVALS * Math.min(1, bench.scale));
  await bench.office.approveTogether(CLIENTS, count / 10);
  await bench.rate(name, count, () => bench.office.approveTogether(CLIENTS, count));
  return bench.latest.value;
}

export default {
  stored: true,
  async whileEmpty(bench) {
    emptyRates.set(bench.office, await measure(bench, "Approvals, 32 clients, while the database was empty"));
  },
  async run(bench) {
    const rate = await measure(bench, "Approvals, 32 clients, with those stored");
    bench.record("Of the empty database's rate", (100 * rate) / emptyRates.get(bench.office), "%", {
      atLeast: MIN_PERCENT,
    });
    await recordStorage(bench, bench.office.claims, new Map());
  },
};
