// What the journeys and the benchmark about tenants' shares have in common.

import { randomUUID } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { line } from "./processes.mjs";

/** @typedef {import("./client.mjs").Client} Client */

/** Its script runs until it has used up its operations. */
export const LOOPING = line("looping", [{ id: "spin", type: "scriptTask", script: "let n = 0; loop { n += 1; }" }]);

/** @param {object} trigger */
export const waitingFor = (trigger) => ({ id: "wait", type: "catchEvent", trigger });

/** @param {string} value */
export const timer = (value, kind = "duration") => waitingFor({ type: "timer", kind, value });

/**
 * @param {Client} operator
 * @param {string} slug
 * @param {Record<string, number | null>} limits
 */
export function setLimits(operator, slug, limits) {
  const mutation = "mutation($slug: String!, $limits: TenantLimitsInput!)";
  return operator.query(`${mutation} { setTenantLimits(slug: $slug, limits: $limits) { id } }`, { slug, limits });
}

/**
 * @param {Client} operator
 * @param {string} slug
 */
export async function sharesOf(operator, slug) {
  const names = ["requestsPerSecond", "runningInstances", "storageMegabytes", "scriptSecondsPerMinute"];
  const each = names.map((name) => `${name} { used limit defaultLimit isDefault }`).join(" ");
  return (await operator.query(`{ tenantBySlug(slug: "${slug}") { shares { ${each} storageMeasuredAt } } }`)).shares;
}

/**
 * Sends a new, signed delivery to an inbound webhook, and gives the status.
 * @param {{ url: string, secret: string }} hook
 */
export async function postToHook({ url, secret }) {
  const [id, at, body] = [randomUUID(), new Date(), "{}"];
  const headers = {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(at.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, at, body),
  };
  return (await fetch(url, { method: "POST", headers, body })).status;
}
