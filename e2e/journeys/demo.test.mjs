// `stepwell demo`, as a newcomer meets it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { demo } from "../harness/demo.mjs";
import { Client } from "../harness/index.mjs";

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
