// The web app's first load in real Chromium, with nothing cached, until the page shows its content.

import { signIn } from "../browser/fixtures.mjs";
import { startAll } from "../harness/crowds.mjs";
import { line } from "../harness/processes.mjs";
import { launch } from "./runner/browser.mjs";

/** Runs in the page. */
function transferredBytes() {
  const entries = ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type));
  return entries.reduce((sum, { transferSize }) => sum + transferSize, 0);
}

export default {
  size: 200,
  unit: "open tasks",
  async run(bench, size) {
    const { admin } = await bench.server.tenant("acme");
    await admin.deploy(line("backlog", [{ id: "review", name: "Look it over", type: "userTask", assignee: "boss" }]));
    await startAll(admin, size, () => ({ process: "backlog" }));
    const newPage = await launch(bench);
    const first = await newPage();
    await signIn(first, "acme", "boss");
    const storageState = await first.context().storageState();
    await first.close();

    for (const [name, path, text] of [
      ["inbox", "/inbox", "Look it over"],
      ["dashboard", "/dashboard", "backlog"],
    ]) {
      const page = await newPage({ storageState });
      const load = async () => {
        await page.goto(path, { waitUntil: "commit" });
        await page.getByRole("main").getByText(text).filter({ visible: true }).first().waitFor();
      };
      await bench.once(`First load of the ${name}`, load, { grows: 1 });
      bench.record(`First load of the ${name}: transferred`, (await page.evaluate(transferredBytes)) / 1000, "kB", {
        grows: 1,
      });
      await page.close();
    }
  },
};
