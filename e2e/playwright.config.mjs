// The browser tests drive the Chromium on PATH, or the browser that CHROMIUM names.

import { defineConfig } from "@playwright/test";
import { execSync } from "node:child_process";

const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();

export default defineConfig({
  testDir: "browser",
  testMatch: "*.spec.mjs",
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: {
    viewport: { width: 1360, height: 860 },
    locale: "en-GB",
    reducedMotion: "reduce",
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath, args: ["--disable-gpu", "--disable-quic"] },
  },
});
