// Dates and spans of time, in the reader's language and time zone.

import { locale, translate } from "@/language";

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const RELATIVE_WITHIN_MS = 14 * DAY_MS;
const UNITS = [
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", MINUTE_MS],
  ["second", 1000],
] as const;

const dates = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
const dateTimes = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
const relative = new Intl.RelativeTimeFormat(locale);

type Moment = string | number | Date;

/** A date without a time, such as `2030-01-31`, is that day wherever the reader is. */
export function formatDate(at: Moment) {
  return dates.format(new Date(typeof at === "string" && !at.includes("T") ? `${at}T00:00` : at));
}

export function formatDateTime(at: Moment) {
  return dateTimes.format(new Date(at));
}

function largestUnit(ms: number) {
  return UNITS.find(([, size]) => Math.abs(ms) >= size) ?? UNITS[3];
}

export function formatDuration(ms: number) {
  const [unit, size] = largestUnit(ms);
  return (ms / size).toLocaleString(locale, { style: "unit", unit, unitDisplay: "short", maximumFractionDigits: 1 });
}

export function formatRelative(at: Moment) {
  const ms = new Date(at).getTime() - Date.now();
  if (Math.abs(ms) > RELATIVE_WITHIN_MS) return formatDate(at);
  if (ms < 1000 && ms > -MINUTE_MS) return translate(["just now", "刚刚"]);
  const [unit, size] = largestUnit(ms);
  return relative.format(Math.round(ms / size), unit);
}

export function Time({ at }: { at: string | null | undefined }) {
  if (!at) return "–";
  return (
    <time dateTime={at} title={formatDateTime(at)} style={{ whiteSpace: "nowrap" }}>
      {formatRelative(at)}
    </time>
  );
}
