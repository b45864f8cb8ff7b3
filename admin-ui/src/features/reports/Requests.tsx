// A report's requests, with its columns, and their export.

import { Button, MultiSelect, Stack } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useState } from "react";
import { download, graphql } from "@/api";
import { messages } from "@/language";
import { Empty } from "@/ui/Empty";
import { attempt } from "@/ui/notify";
import { PagedTable } from "@/ui/PagedTable";
import { Section } from "@/ui/Section";
import { usePaged } from "@/ui/usePaged";
import { type Field, asChoices, fieldNamed, shown, usualColumns } from "./fields";
import { type Editing, finished } from "./report";

const t = messages({
  title: ["Requests", "申请"],
  columns: ["Columns", "列"],
  export: [(format: string) => `Export ${format}`, (format: string) => `导出 ${format}`],
  none: ["No request matches", "没有符合条件的申请"],
  noneHint: ["A report has only the requests that you may open.", "报表只包含您有权查看的申请。"],
});

const ReportRows = graphql(`
  query ReportRows($report: ReportInput!, $after: String) {
    reportRows(report: $report, first: 25, after: $after) {
      nodes {
        instance {
          id
        }
        values
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

export function Requests({ report, change, fields }: Editing & { fields: Field[] }) {
  const names = report.columns.length > 0 ? report.columns : usualColumns(fields);
  const columns = names.map((name) => fieldNamed(fields, name));
  const { process, conditions, since, until } = finished(report);
  const asked = { process, conditions, since, until, columns: names };
  const list = usePaged(ReportRows, { report: asked }, (data) => data.reportRows);
  const [exporting, setExporting] = useState<string>();

  async function save(format: string) {
    const headings = JSON.stringify(columns.map(({ label }) => label));
    const query = new URLSearchParams({ report: JSON.stringify(asked), headings });
    setExporting(format);
    await attempt(() => download(`/report.${format}?${query}`, `${process}.${format}`));
    setExporting(undefined);
  }
  const actions = ["csv", "xlsx"].map((format) => (
    <Button
      key={format}
      size="xs"
      variant="default"
      leftSection={<IconDownload size={14} />}
      loading={exporting === format}
      onClick={() => void save(format)}
    >
      {t.export(format.toUpperCase())}
    </Button>
  ));
  return (
    <Section title={t.title} actions={actions}>
      <Stack>
        <MultiSelect
          label={t.columns}
          searchable
          data={asChoices([...new Set([...fields, ...columns])])}
          value={names}
          onChange={(columns) => change({ columns })}
        />
        <PagedTable
          list={list}
          empty={<Empty title={t.none} hint={t.noneHint} />}
          to={({ instance }) => `/requests/${instance.id}`}
          columns={columns.map((field, at) => ({
            title: field.label,
            align: field.kind === "NUMBER" ? "right" : undefined,
            cell: ({ values }: { values: unknown }) => shown(field, (values as unknown[])[at]) || "–",
          }))}
        />
      </Stack>
    </Section>
  );
}
