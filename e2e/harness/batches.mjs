// What journeys and benchmarks about migrations and repairs share.

import assert from "node:assert/strict";
import { startAll } from "./crowds.mjs";
import { eventually } from "./index.mjs";

/** @typedef {import("./client.mjs").Client} Client */

export const RESULT = "result { blocked reason forceable elementId message waitsAt notes { kind elementId } }";
export const GROUPS = `groups { id count sampleIds ${RESULT} }`;
const STARTERS = { clients: 16, perRequest: 20 };

/**
 * @param {"query" | "mutation"} kind
 * @param {string} field
 * @param {string} type
 * @param {string} usual The selection, unless another is given.
 */
function operation(kind, field, type, usual) {
  return (/** @type {Client} */ client, /** @type {object} */ input, select = usual) =>
    client.query(`${kind}($input: ${type}!) { ${field}(input: $input) { ${select} } }`, { input });
}

export const previewMigration = operation(
  "query",
  "previewMigration",
  "MigrationInput",
  `migratable blocked ${GROUPS}`,
);
export const previewRepair = operation("query", "previewRepair", "RepairInput", `repairable blocked ${GROUPS}`);
export const startMigration = operation("mutation", "startMigration", "MigrationInput", "id total");
export const startRepair = operation("mutation", "startRepair", "RepairInput", "id total");
export const [retireVersion, reinstateVersion, deleteVersion] = ["retire", "reinstate", "delete"].map((verb) =>
  operation("mutation", `${verb}Version`, "VersionInput", "version retired"),
);

/**
 * @param {Client} client
 * @param {string} id
 */
export function batch(client, id, select = "") {
  return client.query(`query($id: ID!) { batch(id: $id) { id status total changed blocked ${select} } }`, { id });
}

/**
 * A batch with its groups, once it has finished.
 * @param {Client} client
 * @param {{ id: string }} started
 */
export async function finished(client, { id }, select = "") {
  await eventually(async () => assert.equal((await batch(client, id)).status, "FINISHED"), 100_000);
  return batch(client, id, `${GROUPS} ${select}`);
}

/**
 * Starts instances quickly, and gives their ids.
 * @param {Client} client
 * @param {string} process
 * @param {number} count
 */
export function startMany(client, process, count, variables = {}) {
  return startAll(client, count, () => ({ process, variables }), STARTERS);
}
