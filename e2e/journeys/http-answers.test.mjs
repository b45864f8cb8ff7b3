// What an HTTP step makes of late, packed, binary and indiscreet answers, and of blanks in its URL.

import assert from "node:assert/strict";
import { deflateSync, gzipSync } from "node:zlib";
import { ALLOW_LOOPBACK, eventually, fails, journey } from "../harness/index.mjs";
import { act, line, look, start } from "../harness/processes.mjs";
import { listen, webServer } from "../harness/web-server.mjs";

const LOCAL = { env: ALLOW_LOOPBACK };
const calling = (key, settings, beside) => line(key, [{ id: "call", type: "httpTask", ...settings }], beside);

/** The variables of the completed instance, or else its incident's message. */
const result = (admin, { id }) =>
  eventually(async () => {
    const { status, variables } = await look(admin, id);
    if (status === "COMPLETED") return variables;
    const { nodes } = await admin.query(`{ incidents(filter: {instanceId: "${id}"}) { nodes { message } } }`);
    assert.equal(nodes.length, 1);
    return nodes[0].message;
  });

journey(
  "an answer that comes during a suspension is kept, also across a restart",
  async (server, context) => {
    const { admin } = await server.tenant();
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const api = await webServer(context, ({ url }) => released.then(() => ({ status: +url.slice(1), body: "booked" })));
    const step = { method: "POST", url: `${api.url}/\${status}`, resultVariable: "answer", retries: "R1/PT1S" };
    const gone = { id: "gone", type: "boundaryEvent", attachedTo: "call", trigger: { type: "error", code: "HTTP404" } };
    const beside = { nodes: [gone], flows: [{ from: "gone", to: "end" }] };
    await admin.deploy(calling("book", { ...step, statuses: [{ status: 404 }] }, beside));
    const all = await Promise.all([200, 404, 500].map((status) => start(admin, "book", { variables: { status } })));
    await eventually(async () => assert.equal(api.seen.length, 3));
    for (const { id } of all) await act(admin, "suspendInstance", id);
    release();
    for (const { id } of all) {
      await eventually(async () => assert.ok((await look(admin, id)).waits.every(({ kind }) => kind !== "JOB")));
    }
    await server.restart();
    for (const { id } of all) assert.equal((await look(admin, id)).status, "SUSPENDED");
    for (const { id } of all) await act(admin, "resumeInstance", id);
    assert.deepEqual(await result(admin, all[0]), { status: 200, answer: "booked" });
    assert.deepEqual(await result(admin, all[1]), { status: 404, answer: "booked" });
    assert.match(await result(admin, all[2]), /the server answered 500: booked/);
    assert.equal(api.seen.length, 3);
  },
  LOCAL,
);

journey(
  "a blank in the path is an incident, and one in the query is sent",
  async (server, context) => {
    const { admin } = await server.tenant();
    const api = await webServer(context);
    await admin.deploy(calling("drop", { method: "DELETE", url: `${api.url}/customers/\${who}?why=\${why}` }));
    for (const variables of [null, "", " "].map((who) => ({ who, why: "" }))) {
      assert.match(
        await result(admin, await start(admin, "drop", { variables })),
        /empty value after `.*\/customers\/`/,
      );
    }
    await result(admin, await start(admin, "drop", { variables: { who: 0, why: null } }));
    assert.deepEqual(
      api.seen.map(({ url }) => url),
      ["/customers/0?why="],
    );
  },
  LOCAL,
);

journey(
  "a packed body is unpacked within the limit, and one that is not text is an incident if it is used",
  async (server, context) => {
    const { admin } = await server.tenant();
    const answers = {
      gzip: [{ "content-encoding": "gzip" }, gzipSync('{"a":1}')],
      deflate: [{ "content-encoding": "deflate" }, deflateSync('{"a":1}')],
      latin: [{ "content-type": "text/plain; charset=iso-8859-1" }, Buffer.from("é", "latin1")],
      large: [{ "content-encoding": "gzip" }, gzipSync(Buffer.alloc(5 << 20, "x"))],
      broken: [{ "content-encoding": "gzip" }, gzipSync('{"a":1}').subarray(0, 14)],
      image: [{ "content-type": "image/png" }, Buffer.from([0x89, 0x50, 0x4e, 0x47])],
      marked: [{ "content-type": "application/pdf" }, Buffer.from([255, 254, 0, 1])],
    };
    const base = await listen(context, ({ url }, response) => {
      const [headers, body] = answers[url.slice(1)];
      response.writeHead(200, headers).end(body);
    });
    const url = `${base}/\${kind}`;
    await admin.deploy({
      ...calling("keep", { url, resultVariable: "answer" }),
      ...calling("map", { url, response: { answer: "response.body" } }),
      ...calling("status", { url, response: { answer: "response.status" } }),
    });
    const call = async (process, kind) => result(admin, await start(admin, process, { variables: { kind } }));
    for (const kind of ["gzip", "deflate"]) assert.deepEqual((await call("keep", kind)).answer, { a: 1 });
    assert.equal((await call("keep", "latin")).answer, "é");
    assert.match(await call("keep", "large"), /more than 4 MB/);
    assert.match(await call("keep", "broken"), /cannot be unpacked/);
    for (const process of ["keep", "map"])
      assert.match(await call(process, "image"), /200 with a body that is not text/);
    assert.equal((await call("status", "image")).answer, 200);
    assert.match(await call("keep", "marked"), /not text/);
  },
  LOCAL,
);

journey(
  "an echoed secret is masked in any mixture of escapes, and anywhere in Base64",
  async (server, context) => {
    const { admin } = await server.tenant();
    const secret = "Zq/x+y=ü<&'😀 %41\\nW";
    const hex = (number, digits) => number.toString(16).padStart(digits, "0");
    const named = { "'": "apos", "<": "lt", "&": "amp", "+": "plus", "/": "sol", ü: "uuml" };
    const spellings = [
      (letter) => [...Buffer.from(letter)].map((byte) => `%${hex(byte, 2)}`).join(""),
      (letter) => `&#${letter.codePointAt(0)};`,
      (letter) => `&#x${hex(letter.codePointAt(0), 1).toUpperCase()};`,
      (letter) => letter.replace(/[^]/g, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`),
      (letter) => (named[letter] ? `&${named[letter]};` : letter),
      (letter) => letter,
    ];
    const mixed = (stride, shift) => [...secret].map((it, at) => spellings[(at * stride + shift) % 6](it)).join("");
    // No writer of JSON leaves a backslash bare before one of its own escapes.
    const isUnambiguous = (text) => !text.includes("\\\\u");
    const escaped = [0, 1, 5]
      .flatMap((stride) => spellings.map((_, shift) => mixed(stride, shift)))
      .filter(isUnambiguous);
    const nested = [encodeURIComponent(mixed(0, 4)), new URLSearchParams({ "": secret }).toString().slice(1)];
    const packed = ["", "u", "us", "user:"].flatMap((lead) =>
      ["base64", "base64url"].map((alphabet) => Buffer.from(`${lead}${secret}!`).toString(alphabet)),
    );
    const innocent = "100% of a&b \\ %zz &#xD800; \\ud800 %ff é";
    const api = await webServer(context, () => ({ body: [innocent, ...escaped, ...nested, ...packed].join("\n") }));
    await admin.mutate("setSecret", { name: "key", value: secret, hosts: [api.url] }, "name");
    await admin.deploy(calling("echo", { url: api.url, body: "${secrets.key}", resultVariable: "answer" }));
    const [first, ...lines] = (await result(admin, await start(admin, "echo"))).answer.split("\n");
    assert.equal(first, innocent);
    for (const shown of lines.splice(-packed.length)) assert.match(shown, /^.{0,7}\[secret\].{0,4}$/);
    assert.deepEqual(
      lines,
      [...escaped, ...nested].map(() => "[secret]"),
    );
  },
  LOCAL,
);

journey("a refused model's error says what is expected", async (server) => {
  const { admin } = await server.tenant();
  for (const [settings, advice] of [
    [{ timeout: "30" }, /timeout `30`; write a duration such as `PT30S`/],
    [{ retries: "3 times" }, /`3 times`; .*R\d\/PT/],
    [{ body: "${secrets.key.trim()}" }, /computes with a secret; no script can read one/],
  ]) {
    await fails("INVALID_MODEL", admin.deploy(calling("call", { url: "https://example.com/", ...settings })), advice);
  }
});
