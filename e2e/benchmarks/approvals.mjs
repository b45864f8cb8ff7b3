// Approvals on a new database: their rate, the server's memory meanwhile, and what each leaves stored.

import assert from "node:assert/strict";
import { count } from "../harness/processes.mjs";
import { Office } from "./runner/office.mjs";
import { AGAINST_PEERS } from "./runner/peers.mjs";
import { bytesByTable, recordStorage } from "./runner/storage.mjs";
import { allocatedMegabytes } from "./runner/usage.mjs";

const CLIENTS = 32;
const LONE_SHARE = 1 / 40;

export default {
  size: 800,
  unit: "approvals",
  async run(bench, size) {
    const office = await Office.open(bench.server);
    const before = await bytesByTable(bench.server);
    await office.approveTogether(CLIENTS, size / 10);
    await bench.rate(
      "Approvals, 32 clients",
      size,
      () => office.approveTogether(CLIENTS, size),
      AGAINST_PEERS.approvals,
    );
    bench.record("Memory under 32 clients", bench.latest.peakMb, "MB", AGAINST_PEERS.megabytes);
    bench.record("Of that, allocated at the end", allocatedMegabytes(bench.server.pid), "MB");
    const few = Math.ceil(size * LONE_SHARE);
    await bench.rate(
      "Approvals, 1 client",
      few,
      () => office.approveTogether(1, few),
      AGAINST_PEERS.approvalsOfOneClient,
    );
    assert.equal(await count(office.tenant.admin, "status: COMPLETED"), office.claims);
    await recordStorage(bench, office.claims, before);
  },
};
