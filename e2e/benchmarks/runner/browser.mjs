// The Chromium of the browser tests.

import { chromium } from "@playwright/test";

/** Gives a way to open pages that share no cache. The browser is closed when the workload ends. */
export async function launch(bench) {
  // Read only now, since it fails where there is no Chromium, and the other workloads need none.
  const { launchOptions, viewport, locale } = (await import("../../playwright.config.mjs")).default.use;
  const browser = await chromium.launch(launchOptions);
  bench.after(() => browser.close());
  return (options) => browser.newPage({ baseURL: bench.server.url, viewport, locale, ...options });
}
