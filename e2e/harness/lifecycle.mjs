// What journeys and benchmarks about retention and erasure share.

import assert from "node:assert/strict";
import { eventually } from "./index.mjs";

/** @typedef {import("./client.mjs").Client} Client */

const RETENTION = "enabled isWorking expired lastPassAt processes { process hasOwnPeriod proposedDays days }";
const ERASURE = "id stage total examined changed unreadable instanceId user { id username isErased } finishedAt";

/** @param {Client} admin */
export const retention = (admin) => admin.query(`{ retention { ${RETENTION} } }`);

/**
 * @param {Client} admin
 * @param {object} input
 */
export const setRetention = (admin, input) =>
  admin.query(`mutation($input: RetentionInput!) { setRetention(input: $input) { ${RETENTION} } }`, { input });

/**
 * The settings, once the pass that is under way has ended.
 * @param {Client} admin
 */
export function passed(admin, timeoutMs = 30_000) {
  return eventually(async () => {
    const found = await retention(admin);
    assert.equal(found.isWorking, false);
    return found;
  }, timeoutMs);
}

/**
 * @param {Client} admin
 * @param {object} input
 */
export function previewErasure(admin, input) {
  const select = `confirmation pseudonym names requests runningRequests openTasks decisions files personalVariables
    modelsNamingThem`;
  return admin.query(`query($input: ErasureInput!) { erasurePreview(input: $input) { ${select} } }`, { input });
}

/**
 * @param {Client} admin
 * @param {object} input
 * @param {string} confirmation
 */
export function erase(admin, input, confirmation) {
  const parameters = "$input: ErasureInput!, $confirmation: String!";
  const field = `erase(input: $input, confirmation: $confirmation) { ${ERASURE} }`;
  return admin.query(`mutation(${parameters}) { ${field} }`, { input, confirmation });
}

/**
 * An erasure, once it has finished.
 * @param {Client} admin
 * @param {{ id: string }} started
 */
export function erased(admin, { id }, timeoutMs = 60_000) {
  return eventually(async () => {
    const found = await admin.query(`{ erasure(id: "${id}") { ${ERASURE} } }`);
    assert.equal(found.stage, "FINISHED");
    return found;
  }, timeoutMs);
}

/**
 * Gives the file's id.
 * @param {Client} client
 * @param {string} name
 * @param {string} body
 * @returns {Promise<string>}
 */
export async function upload({ server, token }, name, body) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "text/plain" };
  const response = await fetch(`${server.url}/files?${new URLSearchParams({ name })}`, {
    method: "POST",
    headers,
    body,
  });
  assert.ok(response.ok);
  return /** @type {any} */ (await response.json()).id;
}
