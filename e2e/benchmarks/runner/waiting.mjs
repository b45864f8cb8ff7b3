// Waits for work that the server does after it has answered, asking only what is cheap to answer.

import assert from "node:assert/strict";
import { eventually } from "../../harness/index.mjs";

const TIMEOUT_MS = 120_000;

/** Repeats a check until it no longer throws. */
export const until = (check) => eventually(check, TIMEOUT_MS);

/** Until a step's figures, such as `open` or `finished`, are these. */
export function untilStep(client, process, elementId, wanted) {
  return until(async () => {
    const { steps } = await client.query(
      `{ process(key: "${process}") { steps { elementId ${Object.keys(wanted)} } } }`,
    );
    const found = steps.find((step) => step.elementId === elementId);
    assert.deepEqual(found, { elementId, ...wanted });
  });
}

/** Gives the instance's variables, once it has completed. */
export async function untilCompleted(client, id) {
  const read = (select) => client.query(`{ instance(id: "${id}") { ${select} } }`);
  await until(async () => assert.equal((await read("status")).status, "COMPLETED"));
  return (await read("variables")).variables;
}
