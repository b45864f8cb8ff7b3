// A search for instances, as it stands in the address and as the API takes it.

import type { graphql } from "@/api";
import { messages } from "@/language";
import { oneOf } from "@/ui/choices";
import { startOfDay } from "@/ui/FilterBar";
import { useFilters } from "@/ui/useFilters";

export type InstanceFilter = ReturnType<typeof graphql.scalar<"InstanceFilter">>;

export const STATUSES = ["RUNNING", "SUSPENDED", "COMPLETED", "TERMINATED", "CANCELLED"] as const;

export const comparisons = messages({
  EQUALS: ["is", "等于"],
  CONTAINS: ["contains", "包含"],
  AT_LEAST: ["is at least", "不小于"],
  AT_MOST: ["is at most", "不大于"],
});

export type Condition = { name: string; comparison: keyof typeof comparisons; text: string };

/** Conditions are a line each, with tabs between their parts: neither can be typed into a field. */
export const writeConditions = (conditions: Condition[]) =>
  conditions.map(({ name, comparison, text }) => [name, comparison, text].join("\t")).join("\n");

export function readConditions(written: string): Condition[] {
  return written.split("\n").flatMap((line) => {
    const [name, operator = "", ...text] = line.split("\t");
    const comparison = oneOf(comparisons, operator);
    return comparison ? [{ name, comparison, text: text.join("\t") }] : [];
  });
}

/** What was typed, as a value. Digits that would not survive as a number, such as `007`, stay text. */
export function valueOf(text: string): unknown {
  const quoted = /^["“](.*)["”]$/.exec(text);
  if (quoted) return quoted[1];
  if (text === "true" || text === "false") return text === "true";
  const number = Number(text);
  const plain = text.includes(".") ? text.replace(/\.?0+$/, "") : text;
  return Number.isFinite(number) && String(number) === plain ? number : text;
}

export function useInstanceSearch() {
  const [filters, setFilters] = useFilters(
    "search",
    "process",
    "version",
    "step",
    "status",
    "incident",
    "since",
    "until",
    "where",
  );
  const conditions = readConditions(filters.where);
  const variables = conditions.map(({ name, comparison, text }) => ({ name, comparison, value: valueOf(text) }));
  const filter = {
    search: filters.search || undefined,
    process: filters.process || undefined,
    version: (filters.process && Number(filters.version)) || undefined,
    elementId: filters.step || undefined,
    status: STATUSES.find((status) => status === filters.status),
    hasIncident: filters.incident ? true : undefined,
    startedSince: startOfDay(filters.since),
    startedBefore: startOfDay(filters.until, 1),
    variables: variables.length > 0 ? variables : undefined,
  } satisfies InstanceFilter;
  return { filters, setFilters, conditions, filter };
}
