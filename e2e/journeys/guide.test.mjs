// Runs the examples in the docs. A page's blocks that are fenced as `js run` make one module, and those fenced as
// `sh run` one script. Each gets a new tenant, and must end with status 0.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { ALLOW_LOOPBACK, journey } from "../harness/index.mjs";
import { BINARY } from "../harness/server.mjs";

const DOCS = fileURLToPath(new URL("../../docs", import.meta.url));
/** Where the packages that examples import are installed. */
const PACKAGES = fileURLToPath(new URL("..", import.meta.url));
const EXAMPLE_TIMEOUT_MS = 90_000;

const RUNNERS = {
  js: (code) => ({ command: process.execPath, args: ["--input-type=module", "--eval", code], cwd: PACKAGES }),
  sh: (code, folder) => ({ command: "bash", args: ["--norc", "-euo", "pipefail", "-c", code], cwd: folder }),
};

function examplesIn(page, language) {
  const fenced = new RegExp(`^\`\`\`${language} run\\r?\\n([^]*?)^\`\`\``, "gm");
  return [...readFileSync(join(DOCS, page), "utf8").matchAll(fenced)].map(([, code]) => code);
}

async function runExamples(server, context, language, blocks) {
  const tenant = await server.tenant();
  const folder = mkdtempSync(join(tmpdir(), "stepwell-example-"));
  context.after(() => rmSync(folder, { recursive: true, force: true }));
  const env = {
    PATH: [dirname(BINARY), process.env.PATH].join(delimiter),
    HOME: folder,
    STEPWELL_URL: server.url,
    STEPWELL_TENANT: tenant.slug,
    STEPWELL_TOKEN: tenant.admin.token,
  };
  const { command, args, cwd } = RUNNERS[language](blocks.join("\n"), folder);
  await promisify(execFile)(command, args, { cwd, env, timeout: EXAMPLE_TIMEOUT_MS }).catch((failure) =>
    assert.fail(`the examples ended with ${failure.signal ?? failure.code}:\n${failure.stdout}${failure.stderr}`),
  );
}

for (const page of readdirSync(DOCS).filter((name) => name.endsWith(".md"))) {
  for (const language of Object.keys(RUNNERS)) {
    const blocks = examplesIn(page, language);
    if (blocks.length === 0) continue;
    const run = (server, context) => runExamples(server, context, language, blocks);
    journey(`the ${language} examples in docs/${page} run`, run, { env: ALLOW_LOOPBACK });
  }
}

test("every JavaScript example in the integrator's guide is run", () => {
  assert.ok(examplesIn("integration.md", "js").length > 0);
  assert.doesNotMatch(readFileSync(join(DOCS, "integration.md"), "utf8"), /^```js\s*$/m);
});
