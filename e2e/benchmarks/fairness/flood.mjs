// One tenant's flood of requests. It is a thread of its own, so that the other tenant's stopwatch does not wait for it.

import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import { parentPort, workerData } from "node:worker_threads";

/** Each kind of request, with the number of connections that send it again as soon as it is answered. */
const STREAMS = [
  [96, 'mutation { startInstance(input: {process: "plain"}) { id } }'],
  [96, "{ instances(first: 50) { nodes { id status variables } } }"],
  [48, "{ me { id } }"],
  [16, 'mutation { startInstance(input: {process: "looping"}) { id } }'],
];

const { url, token } = workerData;
const headers = { "content-type": "application/json", authorization: `Bearer ${token}` };
const options = { method: "POST", headers, agent: new Agent({ keepAlive: true }) };
let answered = 0;

async function send(body) {
  const response = await new Promise((answer, fail) => request(url, options, answer).on("error", fail).end(body));
  const { errors } = await json(response);
  if (errors) throw new Error(`the flood was refused: ${errors[0].message}`);
  answered++;
}

async function keepSending(query) {
  for (const body = JSON.stringify({ query }); ;) await send(body);
}

parentPort.on("message", () => parentPort.postMessage(answered));
await Promise.all(STREAMS.flatMap(([connections, query]) => Array(connections).fill(query)).map(keepSending));
