// The first page of an inbox among many open tasks: for someone with one role, and for one who holds half of forty.

import assert from "node:assert/strict";
import { startAll } from "../harness/crowds.mjs";
import { line } from "../harness/processes.mjs";
import { AGAINST_PEERS } from "./runner/peers.mjs";
import { untilStep } from "./runner/waiting.mjs";

const ROLES = Array.from({ length: 40 }, (_, at) => `role${at}`);
const PAGES = 200;
const COUNTS = 10;
const PAGE_ITEMS = 20;
const MAX_ON_BADGE = 100;
const MAX_P99_MS = 10;
const PAGE = `{ tasks(filter: {inbox: true}, first: ${PAGE_ITEMS}) { nodes { id name elementId } } }`;

export default {
  size: 2000,
  unit: "open tasks",
  async run(bench, size) {
    const tenant = await bench.server.tenant();
    const [clerk, deputy] = [await tenant.user("clerk", "desk"), await tenant.user("deputy", ...ROLES.slice(0, 20))];
    const candidateGroups = ["desk", "${role}"];
    await tenant.admin.deploy(line("backlog", [{ id: "review", type: "userTask", candidateGroups }]));
    await startAll(tenant.admin, size, (at) => ({ process: "backlog", variables: { role: ROLES[at % ROLES.length] } }));
    await untilStep(tenant.admin, "backlog", "review", { open: size });

    const page = (reader) => async () =>
      assert.equal((await reader.query(PAGE)).nodes.length, Math.min(size, PAGE_ITEMS));
    await bench.each("Inbox pages", PAGES, page(clerk), { perSecond: true, ...AGAINST_PEERS.inboxPages });
    await bench.each("A page with 20 roles, 99th percentile", PAGES, page(deputy), {
      percentile: 99,
      atMost: MAX_P99_MS,
    });
    const counted = async () => assert.equal(await clerk.query("{ inboxCount }"), Math.min(size, MAX_ON_BADGE));
    await bench.each("The number on the inbox's badge", COUNTS, counted);
  },
};
