// Certificates for the servers that journeys start.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * A certificate for 127.0.0.1 from one authority, and a second authority that signed nothing.
 * @param {import("node:test").TestContext} context
 * @returns {(name: string) => string} The path of `server`, `authority` or `stranger`, with `.crt` or `.key`.
 */
export function certificates(context) {
  const folder = mkdtempSync(join(tmpdir(), "stepwell tls-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const issue = (/** @type {string} */ name, options = "") => {
    const key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    const command = `req -x509 ${key} -subj /CN=${name} -keyout ${name}.key -out ${name}.crt ${options}`;
    execFileSync("openssl", command.trim().split(" "), { cwd: folder, stdio: "pipe" });
  };
  issue("authority");
  issue("stranger");
  issue(
    "server",
    "-CA authority.crt -CAkey authority.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
  );
  return (name) => join(folder, name);
}
