// The binary as a client of a journey's server.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stepwell } from "./server.mjs";

/**
 * Runs commands as this caller. `json` is what a command printed, parsed.
 * @param {import("./client.mjs").Client} client
 */
export function commandsOf({ server, token }) {
  return (/** @type {string[]} */ ...args) => {
    const { status, stdout, stderr } = stepwell(args, { STEPWELL_URL: server.url, STEPWELL_API_KEY: token });
    return { status, stdout, stderr, json: args.includes("json") && stdout ? JSON.parse(stdout) : undefined };
  };
}

/**
 * A folder with these files, which lasts as long as the test. Anything but text and bytes is written as JSON.
 * @param {import("node:test").TestContext} context
 * @param {Record<string, any>} files
 */
export function folderWith(context, files) {
  const folder = mkdtempSync(join(tmpdir(), "stepwell-files-"));
  context.after(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}
