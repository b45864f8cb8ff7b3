// A table as the API gives it, and as its file defines it.

import { graphql, mutate, type ResultOf } from "@/api";
import { locale, messages } from "@/language";
import { formatDate, formatDateTime } from "@/ui/Time";
import { words } from "@/ui/words";

export const terms = messages({
  tables: ["Tables", "数据表"],
  rows: ["Rows", "数据"],
  columns: ["Columns", "列"],
  rowCount: [(n: number) => `${n.toLocaleString("en")} ${n === 1 ? "row" : "rows"}`, (n: number) => `${n} 行`],
  text: ["Text", "文本"],
  number: ["Number", "数字"],
  boolean: ["Yes or no", "是/否"],
  date: ["Date", "日期"],
  dateTime: ["Date and time", "日期时间"],
});

export const TableQuery = graphql(`
  query Table($key: String!) {
    table(key: $key) {
      key
      name
      version
      rowCount
      mayEdit
      columns {
        name
        heading
        type
        isKey
        required
        defaultValue
      }
      source {
        content
      }
    }
  }
`);

const Deploy = graphql(`
  mutation DeployShared($input: DeployInput!) {
    deploy(input: $input) {
      changed
    }
  }
`);

export type Table = NonNullable<ResultOf<typeof TableQuery>["table"]>;
export type Column = Table["columns"][number];
export type Cells = Record<string, unknown>;

export const TYPES = ["text", "number", "boolean", "date", "dateTime"] as const;

export interface ColumnDefinition {
  name: string;
  label?: string;
  type: (typeof TYPES)[number];
  required?: boolean;
  unique?: boolean;
  min?: number;
  max?: number;
  default?: unknown;
  renamedFrom?: string;
}

export interface Definition {
  key: string;
  name?: string;
  keyColumns: string[];
  columns: ColumnDefinition[];
  droppedColumns?: string[];
  readers?: string[];
  editors?: string[];
  processes?: string[];
}

export const tableAddress = (key: string) => `/tables/${encodeURIComponent(key)}`;
export const definitionOf = (table: Table) => JSON.parse(table.source.content) as Definition;
export const deployFile = (name: string, content: string) =>
  mutate(Deploy, { input: { resources: [{ name, content }] } });
export const deployTable = (table: Definition) => deployFile(`${table.key}.table.json`, JSON.stringify(table, null, 2));

/** What scripts can call a thing that people call `label`. */
export const nameFor = (label: string) =>
  label
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "_")
    .replace(/^[^\p{L}]+|_$/gu, "");

export function describeCell({ type, isKey }: Column, value: unknown) {
  if (value === null || value === undefined) return "";
  if (type === "BOOLEAN") return value ? words.yes : words.no;
  if (type === "DATE") return formatDate(String(value));
  if (type === "DATE_TIME") return formatDateTime(String(value));
  // A year or a code is no amount.
  if (type === "NUMBER" && !isKey) return Number(value).toLocaleString(locale, { maximumFractionDigits: 20 });
  return String(value);
}
