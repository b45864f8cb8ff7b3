// A report's totals, as a chart and as a table.

import { BarChart } from "@mantine/charts";
import "@mantine/charts/styles.css";
import { Group, Loader, Select, Stack, Text } from "@mantine/core";
import { useEffect } from "react";
import { type ResultOf, graphql, useData } from "@/api";
import { messages } from "@/language";
import { choicesOf } from "@/ui/choices";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { FilterBar } from "@/ui/FilterBar";
import { Placeholder } from "@/ui/Loaded";
import { Rows } from "@/ui/Rows";
import { Section } from "@/ui/Section";
import { type Field, asChoices, fieldNamed, formatDecimal, shown } from "./fields";
import { type Editing, type Report, finished } from "./report";

const t = messages({
  title: ["Totals", "汇总"],
  groupBy: ["Group by", "分组依据"],
  period: ["Period", "周期"],
  measure: ["Add up", "统计字段"],
  statistic: ["Chart shows", "图表显示"],
  unset: ["Not set", "未填写"],
  overall: ["In all", "合计"],
  preparing: [
    (done: string) => `Preparing the first totals: ${done} requests so far. Later ones come at once.`,
    (done: string) => `正在首次汇总：已处理 ${done} 个申请。之后的汇总会立即完成。`,
  ],
  some: [
    (count: number) => `The chart shows ${count} of the groups. The table has them all.`,
    (count: number) => `图表显示其中 ${count} 组，表格中列出全部。`,
  ],
});
const periods = messages({ DAY: ["Day", "日"], MONTH: ["Month", "月"], YEAR: ["Year", "年"] });
const statistics = messages({
  COUNT: ["Requests", "申请数"],
  SUM: ["Sum", "总和"],
  AVERAGE: ["Average", "平均值"],
  MINIMUM: ["Least", "最小值"],
  MAXIMUM: ["Greatest", "最大值"],
});

const MAX_BARS = 60;
const KEYS = { COUNT: "count", SUM: "sum", AVERAGE: "average", MINIMUM: "minimum", MAXIMUM: "maximum" } as const;

const FigureParts = graphql(`
  fragment FigureParts on ReportFigures {
    value
    count
    sum
    average
    minimum
    maximum
  }
`);
const ReportTotals = graphql(
  `
    query ReportTotals($report: ReportInput!) {
      reportTotals(report: $report) {
        preparing
        overall {
          ...FigureParts
        }
        groups {
          ...FigureParts
        }
      }
    }
  `,
  [FigureParts],
);

type Figures = ResultOf<typeof FigureParts>;
type Statistic = Report["statistic"];

function figure(figures: Figures, statistic: Statistic) {
  const value = figures[KEYS[statistic]];
  if (value === null) return "–";
  return formatDecimal(statistic === "AVERAGE" ? Number(value).toFixed(2) : value);
}

function Chart({ groups, by, statistic }: { groups: Figures[]; by: Field; statistic: Statistic }) {
  const all = groups.map((group) => ({ name: shown(by, group.value) || t.unset, bar: Number(group[KEYS[statistic]]) }));
  const bars = by.kind === "DATE" ? all.slice(-MAX_BARS) : all.toSorted((a, b) => b.bar - a.bar).slice(0, MAX_BARS);
  return (
    <>
      <BarChart
        h={240}
        data={bars}
        dataKey="name"
        maxBarWidth={48}
        tickLine="none"
        strokeDasharray={0}
        gridColor="var(--line)"
        yAxisProps={{ allowDecimals: statistic !== "COUNT", width: "auto" }}
        barChartProps={{ title: `${statistics[statistic]} · ${by.label}` }}
        valueFormatter={formatDecimal}
        series={[{ name: "bar", label: statistics[statistic], color: "well.6" }]}
      />
      {all.length > MAX_BARS && (
        <Text size="xs" c="dimmed">
          {t.some(MAX_BARS)}
        </Text>
      )}
    </>
  );
}

function Choices({ report, change, fields }: Editing & { fields: Field[] }) {
  const { groupBy, measure } = report;
  const size = { flex: "1 1 150px", maw: { sm: 220 } };
  const numbers = fields.filter(({ kind }) => kind === "NUMBER" || kind === "COMPUTED");
  return (
    <FilterBar>
      <Select
        {...size}
        label={t.groupBy}
        searchable
        clearable
        data={asChoices(fields)}
        value={groupBy}
        onChange={(groupBy) => change({ groupBy })}
      />
      {groupBy && fieldNamed(fields, groupBy).kind === "DATE" && (
        <Select
          {...size}
          label={t.period}
          data={choicesOf(periods)}
          value={report.period}
          onChange={(period) => period && change({ period: period as Report["period"] })}
        />
      )}
      <Select
        {...size}
        label={t.measure}
        clearable
        data={asChoices(numbers)}
        value={measure}
        onChange={(measure) => change({ measure, statistic: measure ? "SUM" : "COUNT" })}
      />
      {measure && (
        <Select
          {...size}
          label={t.statistic}
          data={choicesOf(statistics)}
          value={report.statistic}
          onChange={(statistic) => statistic && change({ statistic: statistic as Statistic })}
        />
      )}
    </FilterBar>
  );
}

export function Totals({ report, change, fields }: Editing & { fields: Field[] }) {
  const asked = { ...finished(report), columns: [], statistic: "COUNT" as const };
  const { data, error, fetching, refresh } = useData(ReportTotals, { report: asked });
  const totals = data?.reportTotals;
  const preparing = totals?.preparing ?? null;
  useEffect(() => {
    if (preparing !== null && !fetching && !error) refresh();
  }, [preparing, fetching, error, refresh]);

  const wanted: Statistic[] = report.measure ? ["COUNT", "SUM", "AVERAGE", "MINIMUM", "MAXIMUM"] : ["COUNT"];
  const by = report.groupBy ? fieldNamed(fields, report.groupBy) : undefined;
  const column = (statistic: Statistic) => ({
    title: statistics[statistic],
    align: "right" as const,
    cell: (group: Figures) => figure(group, statistic),
  });
  const { overall, groups = [] } = totals ?? {};
  return (
    <Section title={t.title}>
      <Stack>
        <Choices report={report} change={change} fields={fields} />
        <ErrorAlert error={error} onRetry={refresh} />
        {!totals && !error && <Placeholder />}
        {preparing !== null && (
          <Group role="status" gap="xs">
            <Loader size="xs" />
            <Text size="sm">{t.preparing(formatDecimal(preparing))}</Text>
          </Group>
        )}
        {overall && !error && (
          <Stack opacity={fetching ? 0.6 : 1} aria-busy={fetching}>
            <Text size="sm" role="status">
              <b>{t.overall}</b> · {wanted.map((it) => `${statistics[it]} ${figure(overall, it)}`).join(" · ")}
            </Text>
            {by && groups.length > 0 && (
              <>
                <Chart groups={groups} by={by} statistic={report.measure ? report.statistic : "COUNT"} />
                <Rows
                  items={groups}
                  columns={[
                    { title: by.label, cell: ({ value }) => shown(by, value) || t.unset },
                    ...wanted.map(column),
                  ]}
                />
              </>
            )}
          </Stack>
        )}
      </Stack>
    </Section>
  );
}
