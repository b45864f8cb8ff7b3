// What `e2e/installing` asks of a binary that it has installed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { demo } from "./harness/demo.mjs";
import { Client } from "./harness/index.mjs";

test("the demo serves the web app and the examples", async (context) => {
  const { url, signIns } = await demo(context);
  const page = await (await fetch(url)).text();
  const assets = [...page.matchAll(/"(\/assets\/[^"]+)"/g)].map(([, path]) => path);
  assert.ok(
    [".js", ".css"].every((ending) => assets.some((path) => path.endsWith(ending))),
    page,
  );
  for (const path of assets) assert.equal((await fetch(url + path)).status, 200, path);

  const [, password] = signIns.find(([username]) => username === "admin");
  const admin = await new Client({ url }).signIn("demo", "admin", password);
  const keys = (await admin.query("{ processes(first: 100) { nodes { key } } }")).nodes.map(({ key }) => key);
  for (const key of ["expenses", "leave", "rental-approval"]) assert.ok(keys.includes(key), String(keys));
});
