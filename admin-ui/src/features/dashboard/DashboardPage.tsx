import { BarChart } from "@mantine/charts";
import "@mantine/charts/styles.css";
import { Group, SegmentedControl, Text } from "@mantine/core";
import { IconChartBar } from "@tabler/icons-react";
import { type ResultOf, graphql, useData } from "@/api";
import { address, instancesAddress } from "@/features/processes/addresses";
import { ProcessFilter } from "@/features/processes/ProcessFilter";
import { StepMap } from "@/features/processes/StepMap";
import { formatCount, nameOfProcess, terms } from "@/features/processes/terms";
import { locale, messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Rows } from "@/ui/Rows";
import { Section } from "@/ui/Section";
import { Tag } from "@/ui/StatusBadge";
import { formatDuration } from "@/ui/Time";
import { useFilters } from "@/ui/useFilters";
import { Figure } from "./Figure";
import { OverdueTasks } from "./OverdueTasks";

const t = messages({
  title: ["Dashboard", "仪表盘"],
  days: [(days: number) => `${days} days`, (days: number) => `${days} 天`],
  running: ["Open now", "当前未结束"],
  started: ["Started", "已发起"],
  ended: ["Ended", "已结束"],
  overdue: ["Overdue tasks", "逾期任务"],
  incidents: ["Open incidents", "未处理故障"],
  byDay: ["Started and ended, by day", "每日发起与结束"],
  completed: ["Completed", "已完成"],
  stopped: ["Terminated or cancelled", "已终止或取消"],
  byProcess: ["By process", "按流程统计"],
  average: ["Average duration", "平均历时"],
  none: ["Nothing has run yet", "还没有运行记录"],
  noneHint: ["Figures appear here as soon as the first request is made.", "发起第一个申请后，这里就会显示统计数据。"],
});

const PERIODS = [7, 30, 90];
const REFRESH_MS = 30_000;
const dayAndMonth = new Intl.DateTimeFormat(locale, { day: "numeric", month: "short", timeZone: "UTC" });

const Dashboard = graphql(`
  query Dashboard($process: String, $days: Int!) {
    dashboard(process: $process, days: $days) {
      running
      overdueTasks
      incidents
      days {
        date
        started
        completed
        terminated
        cancelled
      }
      processes {
        process {
          key
          name
          version
        }
        running
        incidents
        started
        ended
        averageSeconds
      }
    }
  }
`);

type Figures = ResultOf<typeof Dashboard>["dashboard"];

function ByDay({ days }: Pick<Figures, "days">) {
  const data = days.map((day) => ({
    ...day,
    day: dayAndMonth.format(new Date(day.date)),
    stopped: day.terminated + day.cancelled,
  }));
  return (
    <Section title={t.byDay}>
      <BarChart
        h={240}
        data={data}
        dataKey="day"
        withLegend
        legendProps={{ verticalAlign: "bottom", itemSorter: null }}
        maxBarWidth={28}
        tickLine="none"
        strokeDasharray={0}
        gridColor="var(--line)"
        yAxisProps={{ allowDecimals: false, width: "auto" }}
        xAxisProps={{ minTickGap: 24 }}
        barChartProps={{ barGap: 1, title: t.byDay }}
        valueFormatter={formatCount}
        series={[
          { name: "started", label: t.started, color: "blue.4", stackId: "started" },
          { name: "completed", label: t.completed, color: "well.6", stackId: "ended" },
          { name: "stopped", label: t.stopped, color: "orange.5", stackId: "ended" },
        ]}
      />
    </Section>
  );
}

function ByProcess({ processes, days }: Pick<Figures, "processes"> & { days: number }) {
  return (
    <Section title={t.byProcess}>
      <Rows
        items={processes}
        to={({ process }) => address("/dashboard", { process: process.key, days })}
        columns={[
          { title: terms.process, cell: ({ process }) => nameOfProcess(process) },
          { title: terms.open, align: "right", cell: ({ running }) => formatCount(running) },
          {
            title: terms.incidents,
            align: "right",
            cell: ({ incidents }) =>
              incidents > 0 ? (
                <Tag tone="bad">{formatCount(incidents)}</Tag>
              ) : (
                <Text span inherit c="dimmed">
                  0
                </Text>
              ),
          },
          { title: t.started, align: "right", desktopOnly: true, cell: ({ started }) => formatCount(started) },
          { title: t.ended, align: "right", desktopOnly: true, cell: ({ ended }) => formatCount(ended) },
          {
            title: t.average,
            align: "right",
            desktopOnly: true,
            cell: ({ averageSeconds: seconds }) => (seconds === null ? "–" : formatDuration(seconds * 1000)),
          },
        ]}
      />
    </Section>
  );
}

function Figures({ figures, process, days }: { figures: Figures; process: string; days: number }) {
  const viewer = useViewer();
  const total = (count: (day: Figures["days"][number]) => number) =>
    figures.days.reduce((sum, day) => sum + count(day), 0);
  const processes = figures.processes.toSorted(
    (one, other) => other.started + other.running - one.started - one.running,
  );
  const busiest = processes.at(0)?.process;
  if (!busiest)
    return (
      <Section>
        <Empty icon={IconChartBar} title={t.none} hint={t.noneHint} />
      </Section>
    );
  return (
    <>
      <Group gap="sm" align="stretch">
        <Figure label={t.running} count={figures.running} to={instancesAddress({ process, status: "RUNNING" })} />
        <Figure label={t.overdue} count={figures.overdueTasks} tone="warning" />
        <Figure
          label={t.incidents}
          count={figures.incidents}
          tone="bad"
          to={
            viewer.may("OPERATE") ? address("/incidents", { process }) : instancesAddress({ process, incident: "yes" })
          }
        />
        <Figure label={`${t.started} · ${t.days(days)}`} count={total((day) => day.started)} />
        <Figure
          label={`${t.ended} · ${t.days(days)}`}
          count={total((day) => day.completed + day.terminated + day.cancelled)}
        />
      </Group>
      <ByDay days={figures.days} />
      {!process && <ByProcess processes={processes} days={days} />}
      <StepMap
        processKey={busiest.key}
        days={days}
        initialView="time"
        title={`${nameOfProcess(busiest)} · ${terms.versionOf(busiest.version)}`}
      />
      {figures.overdueTasks > 0 && <OverdueTasks title={t.overdue} process={process} />}
    </>
  );
}

export default function DashboardPage() {
  const [filters, setFilters] = useFilters("process", "days");
  const { process } = filters;
  const days = PERIODS.find((period) => period === Number(filters.days)) ?? 30;
  const result = useData(Dashboard, { process: process || null, days }, { everyMs: REFRESH_MS });
  const actions = (
    <>
      <ProcessFilter value={process} onChange={(process) => setFilters({ process })} />
      <SegmentedControl
        data={PERIODS.map((period) => ({ value: String(period), label: t.days(period) }))}
        value={String(days)}
        onChange={(days) => setFilters({ days })}
      />
    </>
  );
  return (
    <Page title={t.title} actions={actions}>
      <Loaded result={result}>
        {({ dashboard }) => <Figures figures={dashboard} process={process} days={days} />}
      </Loaded>
    </Page>
  );
}
