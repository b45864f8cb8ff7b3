// What a report asks for. It is kept in the address, so that it can be bookmarked and sent.

import { type ResultOf, graphql } from "@/api";
import { useFilters } from "@/ui/useFilters";

export const ReportParts = graphql(`
  fragment ReportParts on Report {
    process
    columns
    conditions {
      field
      test
      value
    }
    since
    until
    groupBy
    period
    measure
    statistic
  }
`);

export type Report = ResultOf<typeof ReportParts>;
export type Condition = Report["conditions"][number];
export type Editing = { report: Report; change: (changes: Partial<Report>) => void };

export const blank = (process: string): Report => ({
  process,
  columns: [],
  conditions: [],
  since: null,
  until: null,
  groupBy: "$startedAt",
  period: "MONTH",
  measure: null,
  statistic: "COUNT",
});

/** Without the type names that an answer carries. */
const bare = (name: string, value: unknown) => (name === "__typename" ? undefined : value);

function parsed(text: string): Report {
  try {
    const report: Report = { ...blank(""), ...JSON.parse(text) };
    return Array.isArray(report.columns) && Array.isArray(report.conditions) ? report : blank("");
  } catch {
    return blank("");
  }
}

export function useReport() {
  const [{ report, view }, set] = useFilters("report", "view");
  const open = (next: Report, view?: string) => set({ report: JSON.stringify(next, bare), view });
  // Read afresh, since the page may not have caught up with the last change.
  const change: Editing["change"] = (changes) => {
    const latest = parsed(new URLSearchParams(location.search).get("report") ?? "");
    set({ report: JSON.stringify({ ...latest, ...changes }, bare) });
  };
  return { report: parsed(report), viewId: view, open, change };
}

export const takesValue = ({ test }: Condition) => test !== "IS_SET" && test !== "IS_NOT_SET";

/** A condition that is still being written is left out. */
export const finished = (report: Report): Report => ({
  ...report,
  conditions: report.conditions.filter((each) => !takesValue(each) || (each.value ?? "") !== ""),
});
