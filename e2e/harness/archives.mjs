// A tenant's export, import and deletion over HTTP, and an archive's entries.

import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { ApiError } from "./client.mjs";
import { eventually } from "./index.mjs";

/** @typedef {import("./client.mjs").Client} Client */

export const PASSPHRASE = "tall crème brûlée, 100% + more";
const BLOCK_BYTES = 512;

/**
 * @param {Client} client
 * @param {string} path
 * @param {any} body
 */
async function post({ server, token }, path, body, headers = {}) {
  const init = { method: "POST", body, duplex: "half", headers: { authorization: `Bearer ${token}`, ...headers } };
  const response = await fetch(`${server.url}/archives/${path}`, /** @type {RequestInit} */ (init));
  if (response.ok) return response;
  throw new ApiError(/** @type {any} */ (await response.json()).errors[0]);
}

/**
 * @param {Client} client
 * @param {string} tenant
 */
export function beginExport(client, tenant, options = {}) {
  return post(client, "export", JSON.stringify({ tenant, passphrase: PASSPHRASE, ...options }));
}

/**
 * @param {Client} client
 * @param {string} tenant
 */
export async function exportTenant(client, tenant, options = {}) {
  return Buffer.from(await (await beginExport(client, tenant, options)).arrayBuffer());
}

/**
 * @param {Client} client
 * @param {Buffer | AsyncIterable<Uint8Array>} archive
 * @param {Record<string, string>} parameters
 * @returns {Promise<any>}
 */
export async function importTenant(client, archive, { passphrase = PASSPHRASE, ...parameters } = {}) {
  const headers = { "stepwell-passphrase": encodeURIComponent(passphrase) };
  return (await post(client, `import?${new URLSearchParams(parameters)}`, archive, headers)).json();
}

/**
 * @param {Client} operator
 * @param {string} slug
 */
export function beginDeletion(operator, slug, confirmation = slug) {
  return operator.query(`mutation { deleteTenant(slug: "${slug}", confirmation: "${confirmation}") { slug } }`);
}

/**
 * @param {Client} operator
 * @param {string} slug
 */
export const deletion = (operator, slug) => operator.query(`{ tenantDeletion(slug: "${slug}") { rows rowsDeleted } }`);

/**
 * Returns when it is gone.
 * @param {Client} operator
 * @param {string} slug
 */
export async function deleteTenant(operator, slug) {
  await beginDeletion(operator, slug);
  await eventually(async () => assert.equal(await deletion(operator, slug), null), 600_000);
}

/**
 * @param {Client} operator
 * @param {string} slug
 */
export const resumeTenant = (operator, slug) => operator.query(`mutation { resumeTenant(slug: "${slug}") { id } }`);

/**
 * An archive's entries by name, in their order.
 * @param {Buffer} archive
 */
export function unpack(archive) {
  /** @type {Record<string, string>} */
  const entries = {};
  const tar = gunzipSync(archive);
  for (let at = 0; tar[at] !== 0;) {
    const size = parseInt(tar.toString("ascii", at + 124, at + 135), 8);
    entries[tar.toString("utf8", at, tar.indexOf(0, at))] = tar.toString(
      "utf8",
      at + BLOCK_BYTES,
      at + BLOCK_BYTES + size,
    );
    at += BLOCK_BYTES * (1 + Math.ceil(size / BLOCK_BYTES));
  }
  return entries;
}

/**
 * A plain tar. A number in place of an entry's content is the size that its header claims.
 * @param {Record<string, string | number>} entries
 */
export function pack(entries) {
  const blocks = Object.entries(entries).flatMap(([name, entry]) => {
    const [header, content] = [Buffer.alloc(BLOCK_BYTES), Buffer.from(typeof entry === "string" ? entry : "")];
    header.write(name);
    header.write((typeof entry === "number" ? entry : content.length).toString(8).padStart(11, "0"), 124);
    header.write("        0", 148);
    header.write(
      `${header
        .reduce((sum, byte) => sum + byte)
        .toString(8)
        .padStart(6, "0")}\0`,
      148,
    );
    return [header, content, Buffer.alloc(-content.length & (BLOCK_BYTES - 1))];
  });
  return Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK_BYTES)]);
}
