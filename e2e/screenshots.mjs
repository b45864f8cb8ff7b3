// Retakes the README's pictures from `stepwell demo`.

import { chromium, expect } from "@playwright/test";
import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { DESKTOP, PHONE, settled, signIn } from "./browser/fixtures.mjs";
import { BINARY } from "./harness/server.mjs";
import config from "./playwright.config.mjs";

const FOLDER = fileURLToPath(new URL("../docs/screenshots", import.meta.url));
/** Charts and diagrams go on drawing for a moment after their data has come. */
const DRAWING_MS = 2000;

/** Gives the demo's address, and the passwords that it printed. */
function welcomeOf(demo) {
  return new Promise((resolve, reject) => {
    let text = "";
    demo.stdout.setEncoding("utf8").on("data", (more) => {
      text += more;
      const [, url] = /listening on (\S+)\n/.exec(text) ?? [];
      const passwordOf = (username) => new RegExp(`^ +${username} +(\\S+)`, "m").exec(text)[1];
      if (url) resolve({ url, passwordOf });
    });
    demo.on("error", reject).on("close", (status) => reject(new Error(`the demo ended with ${status}`)));
  });
}

async function take(page, name) {
  await settled(page);
  await page.mouse.move(0, 0);
  await page.waitForTimeout(DRAWING_MS);
  await page.screenshot({ path: `${FOLDER}/${name}.png` });
}

const demo = spawn(BINARY, ["demo", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
const { launchOptions, locale, reducedMotion } = config.use;
const browser = await chromium.launch(launchOptions);
try {
  const { url, passwordOf } = await welcomeOf(demo);
  async function visit(username, at, options = {}) {
    const page = await browser.newPage({ baseURL: url, viewport: DESKTOP, locale, reducedMotion, ...options });
    await signIn(page, "demo", username, { at, password: passwordOf(username) });
    return page;
  }

  const manager = await visit("manager", "/inbox");
  await take(manager, "inbox");
  await manager.getByRole("main").getByRole("link", { name: /EX-/ }).first().click();
  await expect(manager.locator(".form-fixed-value").first()).toBeVisible();
  await take(manager, "task");

  const phone = { viewport: PHONE, deviceScaleFactor: 1.5 };
  await take(await visit("employee", "/start/leave", phone), "phone-request");
  await take(await visit("manager", "/inbox", { ...phone, colorScheme: "dark" }), "phone-inbox");

  const admin = await visit("admin", "/dashboard");
  await take(admin, "dashboard");
  await admin.goto("/instances?process=purchasing&status=RUNNING");
  await admin.getByRole("row").getByRole("link").first().click();
  await expect(admin.locator(".djs-container")).toBeVisible();
  await take(admin, "instance");
} finally {
  await browser.close();
  demo.kill();
}
