// A version's diagram with its open work, or as a heat map of the time spent in each step, and the same as a table.

import { Box, Group, SegmentedControl, Stack, Text } from "@mantine/core";
import { useNavigate } from "react-router";
import { type ResultOf, graphql, useData } from "@/api";
import { type Badge, type Decoration, Diagram } from "@/diagram/Diagram";
import { Legend } from "@/diagram/Legend";
import { useSteps } from "@/diagram/steps";
import { messages } from "@/language";
import { choicesOf, oneOf } from "@/ui/choices";
import { Loaded } from "@/ui/Loaded";
import { Rows } from "@/ui/Rows";
import { Section } from "@/ui/Section";
import { formatDuration } from "@/ui/Time";
import { useFilters } from "@/ui/useFilters";
import { instancesAddress, processAddress } from "./addresses";
import { formatCount, nameOfProcess, terms } from "./terms";

const views = messages({ open: ["Open work", "当前积压"], time: ["Time per step", "各步骤耗时"] });

const t = messages({
  openHint: ["Where instances are waiting now. Click a step to list them.", "实例当前停留的位置。点击步骤可查看列表。"],
  timeHint: [
    (days: number) => `The average over the last ${days} days.`,
    (days: number) => `最近 ${days} 天的平均值。`,
  ],
  waiting: ["Waiting", "等待中"],
  finished: ["Finished", "已完成"],
  average: ["Average time", "平均耗时"],
  quick: ["Quick", "快"],
  slow: ["Slow", "慢"],
});

const REFRESH_MS = 15_000;

const Figures = graphql(`
  query StepFigures($key: String!, $version: Int, $days: Int!) {
    process(key: $key, version: $version) {
      key
      name
      version
      diagram
      steps(days: $days) {
        elementId
        open
        incidents
        finished
        averageSeconds
      }
    }
  }
`);

type Process = NonNullable<ResultOf<typeof Figures>["process"]>;
type View = keyof typeof views;

const averageOf = ({ averageSeconds }: Process["steps"][number]) =>
  averageSeconds === null ? "–" : formatDuration(averageSeconds * 1000);

function openWork({ steps }: Process): Decoration {
  const busy = steps.filter((step) => step.open > 0 || step.incidents > 0);
  const badge = (elementId: string, count: number, look: Omit<Badge, "elementId" | "text">) =>
    count > 0 ? [{ elementId, text: count, ...look }] : [];
  return {
    marks: busy.map(({ elementId, incidents }) => ({ elementId, mark: incidents > 0 ? "error" : "active" })),
    badges: busy.flatMap(({ elementId, open, incidents }) => [
      ...badge(elementId, open, { title: t.waiting, tone: "info" }),
      ...badge(elementId, incidents, { title: terms.incidents, tone: "bad", below: true }),
    ]),
  };
}

function timeSpent({ steps }: Process): Decoration {
  const timed = steps.filter((step) => step.averageSeconds !== null);
  const longest = Math.max(Number.MIN_VALUE, ...timed.map((step) => step.averageSeconds ?? 0));
  return {
    heat: timed.map(({ elementId, averageSeconds }) => ({ elementId, share: (averageSeconds ?? 0) / longest })),
    badges: timed.map((step) => ({
      elementId: step.elementId,
      text: averageOf(step),
      title: t.average,
      tone: "neutral",
    })),
  };
}

function HeatScale() {
  return (
    <Group gap="xs">
      <Text size="xs" c="dimmed">
        {t.quick}
      </Text>
      <Box w={120} h={8} bdrs="xl" bg="linear-gradient(to right, #f767071a, #f76707aa)" />
      <Text size="xs" c="dimmed">
        {t.slow}
      </Text>
    </Group>
  );
}

function Figured({ process, view }: { process: Process; view: View }) {
  const navigate = useNavigate();
  const steps = useSteps(process.diagram, process.key);
  const waitingAt = (step: string) => instancesAddress({ process: process.key, version: process.version, step });
  const busy = process.steps.filter((step) => step.open > 0 || step.incidents > 0).map((step) => step.elementId);
  const calls = steps.all.filter((step) => step.calls && !step.calls.includes("{")).map((step) => step.id);
  const measure = (step: Process["steps"][number]) => (view === "time" ? (step.averageSeconds ?? -1) : step.open);
  const rows = process.steps.toSorted((one, other) => measure(other) - measure(one));

  function open(id: string) {
    if (calls.includes(id)) void navigate(processAddress(steps.find(id)?.calls ?? ""));
    else if (busy.includes(id)) void navigate(waitingAt(id));
  }
  return (
    <Stack gap="sm">
      <Diagram
        xml={process.diagram}
        processKey={process.key}
        label={terms.diagramOf(nameOfProcess(process))}
        focus={rows[0]?.elementId}
        clickable={[...busy, ...calls]}
        onClick={open}
        {...(view === "time" ? timeSpent(process) : openWork(process))}
      />
      {view === "time" ? <HeatScale /> : <Legend of={{ active: t.waiting, error: terms.incidents }} />}
      {rows.length > 0 && (
        <Rows
          items={rows}
          to={(step) => waitingAt(step.elementId)}
          columns={[
            { title: terms.step, cell: (step) => steps.nameOf(step.elementId) },
            { title: t.waiting, align: "right", cell: (step) => formatCount(step.open) },
            { title: terms.incidents, align: "right", desktopOnly: true, cell: (step) => formatCount(step.incidents) },
            { title: t.finished, align: "right", desktopOnly: true, cell: (step) => formatCount(step.finished) },
            { title: t.average, align: "right", cell: averageOf },
          ]}
        />
      )}
    </Stack>
  );
}

type Props = { processKey: string; version?: number; days?: number; initialView: View; title?: string };

export function StepMap({ processKey: key, version, days = 30, initialView, title }: Props) {
  const [filters, setFilters] = useFilters("view");
  const view = oneOf(views, filters.view) ?? initialView;
  const result = useData(Figures, { key, version, days }, { everyMs: REFRESH_MS });
  return (
    <Section
      title={title ? `${views[view]}: ${title}` : views[view]}
      description={view === "time" ? t.timeHint(days) : t.openHint}
      actions={
        <SegmentedControl size="xs" data={choicesOf(views)} value={view} onChange={(view) => setFilters({ view })} />
      }
    >
      <Loaded result={result}>{({ process }) => process && <Figured process={process} view={view} />}</Loaded>
    </Section>
  );
}
