// GraphQL over bare, kept-alive sockets. The load generator shares its cores with the server, and `fetch` takes more
// processor time for a request than the server does.

import { connect } from "node:net";

/** Well short of the time after which the server closes an idle connection. */
const MAX_IDLE_MS = 2000;
const END_OF_HEAD = "\r\n\r\n";

/** One request at a time, whose answer states its length. */
class Connection {
  usedAt = 0;
  #chunks = [];
  #missingBytes;
  #waiting;

  /** @param {string} url */
  constructor(url) {
    const { hostname, port } = new URL(url);
    this.url = url;
    this.socket = connect({ host: hostname, port: Number(port), noDelay: true })
      .on("data", (chunk) => this.#receive(chunk))
      .on("error", (error) => this.#waiting?.reject(error))
      .on("close", () => this.#waiting?.reject(new Error("the server closed the connection")));
  }

  /** @returns {Promise<string>} The answer's body. */
  send(request) {
    [this.#chunks, this.#missingBytes] = [[], undefined];
    this.socket.write(request);
    return new Promise((resolve, reject) => (this.#waiting = { resolve, reject }));
  }

  #receive(chunk) {
    if (this.#missingBytes === undefined) {
      if (this.#chunks.length > 0) chunk = Buffer.concat([this.#chunks.pop(), chunk]);
      const end = chunk.indexOf(END_OF_HEAD);
      if (end < 0) return this.#chunks.push(chunk);
      const head = chunk.latin1Slice(0, end);
      const length = /^content-length: (\d+)/im.exec(head);
      if (!length) return this.socket.destroy(new Error(`expected an answer with a length, found ${head}`));
      [this.#missingBytes, chunk] = [Number(length[1]), chunk.subarray(end + END_OF_HEAD.length)];
    }
    this.#chunks.push(chunk);
    this.#missingBytes -= chunk.length;
    if (this.#missingBytes > 0) return;
    this.usedAt = performance.now();
    this.#waiting.resolve((this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks)).toString());
  }
}

/** As many connections as there are requests under way. */
export class Sockets {
  /** @type {Connection[]} */
  #idle = [];

  /** @param {{ url: string }} server Asked at each request, since a restart changes it. */
  constructor(server) {
    this.server = server;
  }

  /**
   * @param {Record<string, string>} headers
   * @param {string} body
   */
  async post(headers, body) {
    let head = `POST /graphql HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-length: ${Buffer.byteLength(body)}`;
    for (const name in headers) head += `\r\n${name}: ${headers[name]}`;
    const connection = this.#take();
    const answer = await connection.send(head + END_OF_HEAD + body);
    this.#idle.push(connection);
    return answer;
  }

  #take() {
    for (let connection; (connection = this.#idle.pop()); connection.socket.destroy()) {
      const isFresh = performance.now() - connection.usedAt < MAX_IDLE_MS;
      if (isFresh && connection.url === this.server.url && connection.socket.writable) return connection;
    }
    return new Connection(this.server.url);
  }
}
