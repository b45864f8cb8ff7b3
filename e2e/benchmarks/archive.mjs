// A tenant of running instances is exported to a file, imported from it, and deleted.

import assert from "node:assert/strict";
import { createReadStream, createWriteStream, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { beginExport, deleteTenant, importTenant, resumeTenant } from "../harness/archives.mjs";
import { startMany } from "../harness/batches.mjs";
import { count, line } from "../harness/processes.mjs";

export default {
  size: 600,
  unit: "instances",
  async run(bench, size) {
    const { server } = bench;
    const [{ admin, slug }, operator] = [await server.tenant(), await server.operator()];
    await admin.deploy(line("claim", [{ id: "review", type: "userTask", candidateGroups: "admin" }]));
    await startMany(admin, "claim", size, { amount: 120, reason: "A taxi to the station" });
    const folder = mkdtempSync(join(tmpdir(), "stepwell-archive-"));
    bench.after(() => rmSync(folder, { recursive: true }));
    const file = join(folder, "tenant.tar.gz");

    const megabytes = (field) =>
      Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))[1]) / 1024;
    async function measure(name, work) {
      const before = megabytes("VmRSS");
      let most = before;
      const sampling = setInterval(() => (most = Math.max(most, megabytes("VmRSS"))), 10);
      await bench.once(name, work).finally(() => clearInterval(sampling));
      bench.record(`${name}: further memory`, most - before, "MB", { atMost: 100 });
    }

    await measure("Exporting a tenant", async () => {
      await pipeline((await beginExport(operator, slug, { keepRunning: true })).body, createWriteStream(file));
    });
    bench.record("An archive, for each instance", statSync(file).size / size, "bytes");
    await measure("Importing a tenant", () => importTenant(operator, createReadStream(file), { slug: "copy" }));
    await resumeTenant(operator, "copy");
    assert.equal(await count(await server.anonymous.signIn("copy", "boss"), ""), size);
    await measure("Deleting a tenant", () => deleteTenant(operator, "copy"));
  },
};
