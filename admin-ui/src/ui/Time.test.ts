import { afterEach, expect, test, vi } from "vitest";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["Pacific/Honolulu", 600],
  ["Pacific/Kiritimati", -840],
])("a date is the same day for a reader in %s", async (zone, minutesBehind) => {
  vi.stubEnv("TZ", zone);
  vi.resetModules();
  const { formatDate } = await import("./Time");
  expect(new Date("2030-01-31").getTimezoneOffset()).toBe(minutesBehind);
  expect(formatDate("2030-01-31")).toMatch(/31 Jan 2030|Jan 31, 2030/);
});
