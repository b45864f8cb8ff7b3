// Many requests at once.

import { ApiError, inputType } from "./client.mjs";

/** @typedef {import("./client.mjs").Client} Client */
/** @typedef {{ clients?: number, perRequest?: number }} Crowd */

/**
 * Does a piece of work `count` times. Each client begins its next when its last has ended, until any fails.
 * @param {number} clients
 * @param {number} count
 * @param {(at: number) => Promise<unknown>} work
 */
export async function inParallel(clients, count, work) {
  let next = 0;
  const client = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: clients }, client)).finally(() => (next = count));
}

/**
 * Shares out the numbers below `count`, in runs of one request's worth. A request's mutations are committed one after
 * another, so it takes many clients to fill a commit.
 * @param {number} count
 * @param {(numbers: number[]) => Promise<unknown>} work
 * @param {Crowd} crowd
 */
export function inRuns(count, work, { clients = 128, perRequest = 4 } = {}) {
  return inParallel(clients, Math.ceil(count / perRequest), (run) => {
    const first = run * perRequest;
    return work(Array.from({ length: Math.min(perRequest, count - first) }, (_, at) => first + at));
  });
}

/**
 * Runs a mutation once for each input, in one request, and gives the answers in the same order.
 * @param {Client} client
 * @param {string} name
 * @param {object[]} inputs
 * @returns {Promise<any[]>}
 */
export async function mutateEach(client, name, inputs, select = "id") {
  const parameters = inputs.map((_, at) => `$i${at}: ${inputType(name)}!`);
  const fields = inputs.map((_, at) => `i${at}: ${name}(input: $i${at}) { ${select} }`);
  const variables = Object.fromEntries(inputs.map((input, at) => [`i${at}`, input]));
  const { data, errors } = await client.request(`mutation(${parameters}) { ${fields} }`, variables);
  if (errors) throw new ApiError(errors[0]);
  return inputs.map((_, at) => data[`i${at}`]);
}

/**
 * Starts instances quickly, and gives their ids in the order of their numbers.
 * @param {Client} client
 * @param {number} count
 * @param {(at: number) => object} inputAt
 * @param {Crowd} [crowd]
 */
export async function startAll(client, count, inputAt, crowd) {
  /** @type {string[]} */
  const ids = new Array(count);
  const start = async (/** @type {number[]} */ numbers) => {
    const started = await mutateEach(client, "startInstance", numbers.map(inputAt));
    started.forEach(({ id }, at) => (ids[numbers[at]] = id));
  };
  await inRuns(count, start, crowd);
  return ids;
}
