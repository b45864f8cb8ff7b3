// The fields that a report offers, and how their values read.

import { type ResultOf, graphql } from "@/api";
import { describeOutcome } from "@/features/requests/outcomes";
import { locale, messages } from "@/language";
import { type Status, statusName } from "@/ui/StatusBadge";
import { formatDateTime } from "@/ui/Time";
import { words } from "@/ui/words";

const facts: Record<string, string> = messages({
  $number: ["Number", "编号"],
  $title: ["Title", "标题"],
  $initiator: ["Requester", "申请人"],
  $department: ["Department", "部门"],
  $status: ["Status", "状态"],
  $outcome: ["Outcome", "结果"],
  $startedAt: ["Started", "发起时间"],
  $endedAt: ["Ended", "结束时间"],
  $hours: ["Hours taken", "历时（小时）"],
  $businessKey: ["Business key", "业务键"],
});

const STATUSES = ["RUNNING", "SUSPENDED", "COMPLETED", "TERMINATED", "CANCELLED"] satisfies Status[];
const FIRST_FORM_COLUMNS = 4;
const INSTANT = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
const decimals = new Intl.NumberFormat(locale, { maximumFractionDigits: 20 });

export const Fields = graphql(`
  query ReportFields($process: String!) {
    reportFields(process: $process) {
      name
      label
      kind
      options {
        value
        label
      }
    }
  }
`);

export type Field = ResultOf<typeof Fields>["reportFields"][number];

export function translated(field: Field): Field {
  const statuses = STATUSES.map((value) => ({ value, label: statusName(value) }));
  const label = field.name.startsWith("$") ? (facts[field.name] ?? field.label) : field.label;
  return { ...field, label, options: field.name === "$status" ? statuses : field.options };
}

/** A saved view may name a variable that no form shows. */
export const fieldNamed = (fields: Field[], name: string): Field =>
  fields.find((field) => field.name === name) ?? { name, label: name, kind: "COMPUTED", options: [] };

export const asChoices = (fields: Field[]) => fields.map(({ name, label }) => ({ value: name, label }));

export function usualColumns(fields: Field[]) {
  const own = fields.map(({ name }) => name).filter((name) => !name.startsWith("$"));
  return ["$startedAt", "$initiator", "$status", ...own.slice(0, FIRST_FORM_COLUMNS)];
}

/** Exact, if it is given as text. */
export const formatDecimal = (number: string | number) => decimals.format(number as number);

export function shown(field: Field, value: unknown): string {
  const option = field.options.find((each) => each.value === value);
  if (option) return option.label;
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map((item) => shown(field, item)).join(", ");
  if (typeof value === "boolean") return value ? words.yes : words.no;
  if (typeof value === "number") return formatDecimal(value);
  if (typeof value !== "string") return String((value as { name?: unknown }).name ?? JSON.stringify(value));
  if (field.name === "$outcome") return describeOutcome(value).result;
  return field.kind === "DATE" && INSTANT.test(value) ? formatDateTime(value) : value;
}
