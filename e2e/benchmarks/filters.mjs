// Every filter of instances with its count, and of tasks, where nearly all have ended and what is sought is old.

import { setTimeout as sleep } from "node:timers/promises";
import { line } from "../harness/processes.mjs";
import { PROCESS } from "./runner/office.mjs";
import { timeList } from "./runner/paging.mjs";

const RARE = 5;
const CLOCK_TICK_MS = 2;
const INSTANCE = "id number title status startedAt process { key name } initiator { username }";
const TASK = "id name status assignee { username } instance { number title }";

/** By office: a moment just after the rare instances were started, and how many claims came before it. */
const moments = new WeakMap();

/** Starts the few instances that stay open. */
async function whileEmpty({ office, tenant: { admin } }) {
  const model = line("rare", [
    { id: "linger", name: "Linger", type: "userTask", assignee: "boss", dueDate: "2020-01-01" },
  ]);
  await admin.deploy({ "rare.json": { ...model["rare.json"], number: "R-{0000}", title: "Zeppelin" } });
  for (let at = 0; at < RARE; at++) {
    await admin.mutate("startInstance", { process: "rare", businessKey: `key${at}`, variables: { colour: "teal" } });
  }
  await sleep(CLOCK_TICK_MS);
  moments.set(office, { moment: new Date().toISOString(), earlier: office.claims });
  await sleep(CLOCK_TICK_MS);
}

async function run(bench, size) {
  const { admin } = bench.tenant;
  const { lead, claimants } = bench.office;
  const rare = (await admin.query('{ instances(filter: {process: "rare"}) { nodes { id number } } }')).nodes;
  const { moment, earlier } = moments.get(bench.office);
  const [all, sifts] = [size + RARE, true];
  const instances = {
    all: { total: all },
    "of a common process": { filter: `process: "${PROCESS}"`, total: size },
    "of a rare process": { filter: 'process: "rare"', total: RARE },
    "of a version": { filter: `process: "${PROCESS}", version: 1`, total: size },
    completed: { filter: "status: COMPLETED", total: size },
    running: { filter: "status: RUNNING", total: RARE },
    "only roots": { filter: "onlyRoots: true", total: all },
    "by business key": { filter: 'businessKey: "key0"', total: 1 },
    "by number": { filter: `number: "${rare[0].number}"`, total: 1 },
    "one's own": { filter: "mine: true", total: RARE },
    "copied to one": { filter: "copied: true", total: 0, client: claimants[0] },
    "started since": { filter: `startedSince: "${moment}"`, total: size - earlier },
    "started before": { filter: `startedBefore: "${moment}"`, total: earlier + RARE },
    "as an approver": { total: size, client: lead },
    "at a step": { filter: 'elementId: "linger"', total: RARE },
    "with an incident": { filter: "hasIncident: true", total: 0 },
    "by a rare word": { filter: 'search: "zeppelin"', total: RARE, sifts },
    "by a rare variable": { filter: 'variables: [{name: "colour", value: "teal"}]', total: RARE, sifts },
  };
  const tasks = {
    all: { total: 2 * size + RARE },
    open: { filter: "status: OPEN", total: RARE },
    completed: { filter: "status: COMPLETED", total: 2 * size },
    "in an inbox": { filter: "inbox: true", total: RARE },
    "done by one": { filter: "done: true", total: size, client: lead },
    "of an instance": { filter: `instanceId: "${rare[0].id}"`, total: 1 },
    overdue: { filter: "overdue: true", total: RARE },
    "due before": { filter: 'dueBefore: "2021-01-01T00:00:00Z"', total: RARE },
    "of a rare process": { filter: 'process: "rare"', total: RARE, sifts },
    "by a rare word": { filter: 'search: "linger"', total: RARE, sifts },
  };
  for (const [title, list, select, filters] of [
    ["Instances", "instances", INSTANCE, instances],
    ["Tasks", "tasks", TASK, tasks],
  ]) {
    for (const [name, { filter = "", ...rest }] of Object.entries(filters)) {
      await timeList(bench, `${title}, ${name}`, {
        client: admin,
        list,
        select,
        filter: `filter: {${filter}}`,
        ...rest,
      });
    }
  }
}

export default { stored: true, whileEmpty, run };
