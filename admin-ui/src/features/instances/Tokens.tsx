// An instance on its diagram: where it has been, and where its tokens stand.

import { Stack } from "@mantine/core";
import { useNavigate } from "react-router";
import { type Badge, Diagram, type Mark } from "@/diagram/Diagram";
import { Legend } from "@/diagram/Legend";
import type { Steps } from "@/diagram/steps";
import { nameOfProcess, terms } from "@/features/processes/terms";
import { messages } from "@/language";
import { useFilters } from "@/ui/useFilters";
import { type Instance, isLive } from "./instance";
import type { Calls } from "./useCalls";

const t = messages({
  visited: ["Passed", "已经过"],
  active: ["Waiting here", "在此等待"],
  error: ["Incident", "故障"],
});

/** The step of each token. Boundary events, event subprocesses and reminders only listen, and hold none. */
function tokensOf({ id, waits, calledInstances }: Instance, steps: Steps, calls: Calls) {
  const own = waits.nodes.filter(({ instanceId, kind, elementId }) => {
    const type = steps.find(elementId)?.type;
    if (instanceId !== id) return false;
    if (kind === "INCIDENT") return true;
    return type !== "boundaryEvent" && type !== "startEvent" && (kind !== "TIMER" || type === "intermediateCatchEvent");
  });
  const calling = calledInstances.nodes.filter(isLive).flatMap((called) => calls.get(called.id) ?? []);
  const counts = new Map<string, number>();
  for (const step of [...own.map((wait) => wait.elementId), ...calling]) counts.set(step, (counts.get(step) ?? 0) + 1);
  return counts;
}

export function Tokens({ instance, steps, calls }: { instance: Instance; steps: Steps; calls: Calls }) {
  const navigate = useNavigate();
  const [, setFilters] = useFilters("tab");
  const tokens = [...tokensOf(instance, steps, calls)];
  const failed = instance.waits.nodes
    .filter(({ kind }) => kind === "INCIDENT")
    .map((wait) => (wait.instanceId === instance.id ? wait.elementId : calls.get(wait.instanceId)));
  const marks: { elementId: string; mark: Mark }[] = [
    ...instance.visited.map((elementId) => ({ elementId, mark: "visited" as const })),
    ...tokens.map(([elementId]) => ({
      elementId,
      mark: failed.includes(elementId) ? ("error" as const) : ("active" as const),
    })),
  ];
  const badges = tokens.map(([elementId, count]): Badge => {
    const hasFailed = failed.includes(elementId);
    return { elementId, text: count, title: hasFailed ? t.error : t.active, tone: hasFailed ? "bad" : "info" };
  });

  function openCall(step: string) {
    const [first, ...others] = [...calls].flatMap(([called, at]) => (at === step ? [called] : []));
    if (others.length > 0) setFilters({ tab: "called" });
    else if (first) void navigate(`/instances/${first}`);
  }
  return (
    <Stack gap="xs" mt="md">
      <Diagram
        xml={instance.process.diagram}
        processKey={instance.process.key}
        label={terms.diagramOf(nameOfProcess(instance.process))}
        marks={marks}
        badges={badges}
        focus={failed[0] ?? tokens[0]?.[0] ?? instance.ending?.end ?? undefined}
        clickable={[...calls.values()]}
        onClick={openCall}
      />
      <Legend of={t} />
    </Stack>
  );
}
