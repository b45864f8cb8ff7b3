// `stepwell demo`, as a newcomer meets it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Client, eventually } from "../harness/index.mjs";
import { BINARY } from "../harness/server.mjs";

/** @param {import("node:test").TestContext} context */
async function demo(context) {
  const folder = mkdtempSync(join(tmpdir(), "stepwell-"));
  const child = spawn(BINARY, ["demo", "--port", "0"], { env: { TMPDIR: folder } });
  context.after(() => {
    child.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true });
  });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (printed += text));
  await eventually(async () => assert.match(printed, /completeTask.*\n/), 60_000);
  const signIns = [...printed.matchAll(/^ {2}(\w+) +(\S+)$/gm)].map(([, username, password]) => [username, password]);
  return { child, folder, printed, signIns, url: String(/listening on (\S+)/.exec(printed)?.[1]) };
}

test("the printed requests carry a leave request to its end, and nothing is kept", async (context) => {
  const [{ child, folder, printed, signIns, url }, second] = await Promise.all([demo(context), demo(context)]);
  assert.match(url, /^http:\/\/127\.0\.0\.1:/);
  const script = printed.split("\n").filter((line) => line.startsWith("    "));
  const answers = execFileSync("sh", ["-e"], { input: script.join("\n"), encoding: "utf8" });
  const [waiting, done] = answers
    .trim()
    .split(/\n+/)
    .map((answer) => JSON.parse(answer).data);
  assert.match(waiting.instance.explanation, /has waited since .* for manager/);
  assert.equal(done.completeTask.instance.status, "COMPLETED");
  assert.match(done.completeTask.instance.explanation, /with the outcome "approved"/);

  assert.equal(new Set([...signIns, ...second.signIns].map(([, password]) => password)).size, 18);
  for (const [username, password] of signIns) {
    const user = await new Client({ url }).signIn("demo", username, password);
    assert.equal((await user.query("{ processes { nodes { key } } }")).nodes.length, 6);
  }
  const admin = await new Client({ url }).signIn("demo", ...signIns[0]);
  const board = await admin.query("{ dashboard { running overdueTasks incidents days { completed } } }");
  assert.ok(
    board.running > 0 && board.days.filter(({ completed }) => completed > 0).length > 10,
    JSON.stringify(board),
  );
  assert.equal(board.incidents, 0);

  assert.equal(readdirSync(folder).length, 1);
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "close"), [0, null]);
  assert.deepEqual(readdirSync(folder), []);
});
