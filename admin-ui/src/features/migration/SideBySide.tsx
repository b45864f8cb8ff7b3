// Both versions' diagrams, with their differences in colour and the open work on the old one.

import { Group, SegmentedControl, SimpleGrid, Stack, Text, useMatches } from "@mantine/core";
import { useState } from "react";
import { type Badge, Diagram, type Mark } from "@/diagram/Diagram";
import { Legend } from "@/diagram/Legend";
import { formatCount, terms } from "@/features/processes/terms";
import { messages } from "@/language";
import { choicesOf } from "@/ui/choices";
import { Section } from "@/ui/Section";
import { type Difference, changeKinds } from "./Changes";
import type { Comparison } from "./useComparison";

const layouts = messages({ beside: ["Side by side", "左右并排"], above: ["One above the other", "上下排列"] });
const t = messages({
  open: [(count: string) => `${count} open`, (count: string) => `${count} 个未结束`],
  waiting: ["Waiting here", "在此等待"],
});

/** A larger model cannot be read at half the page's width. */
const MAX_STEPS_BESIDE = 7;

/** Only an element or a flow comes or goes. One that gains or loses a condition, a form or its people has changed. */
function markOf({ kind, subject }: Difference): Mark {
  if (kind === "CHANGED" || (subject !== "ELEMENT" && subject !== "FLOW")) return "changed";
  return kind === "ADDED" ? "added" : "removed";
}

export function SideBySide({
  comparison: { process, source, target, after, differences },
}: {
  comparison: Comparison;
}) {
  const [layout, setLayout] = useState(after.all.length <= MAX_STEPS_BESIDE ? "beside" : "above");
  const isDesktop = useMatches({ base: false, md: true });
  if (!source || !target) return null;
  const marks = differences.map((difference) => ({ elementId: difference.id, mark: markOf(difference) }));
  const focus = differences.find(({ subject }) => subject === "ELEMENT")?.id;
  const badges = source.steps
    .filter(({ open }) => open > 0)
    .map(({ elementId, open }): Badge => ({ elementId, text: open, title: t.waiting, tone: "info" }));
  const sides = [
    { ...source, badges, note: t.open(formatCount(source.openInstances ?? 0)), focus: badges[0]?.elementId },
    { ...target, badges: [], note: "", focus },
  ];
  return (
    <Section>
      <SimpleGrid cols={{ base: 1, md: layout === "beside" ? 2 : 1 }}>
        {sides.map(({ version, diagram, badges, note, focus }, side) => (
          <Stack key={side} gap={6}>
            <Group gap="xs">
              <Text size="sm" fw={600}>
                {terms.versionOf(version)}
              </Text>
              <Text size="sm" c="dimmed">
                {note}
              </Text>
            </Group>
            <Diagram
              xml={diagram}
              processKey={process}
              whole={isDesktop}
              label={terms.diagramOf(terms.versionOf(version))}
              height={isDesktop && layout === "beside" ? 300 : undefined}
              marks={marks}
              badges={badges}
              focus={focus}
            />
          </Stack>
        ))}
      </SimpleGrid>
      <Group justify="space-between" mt="xs">
        <Legend of={{ added: changeKinds.ADDED, changed: changeKinds.CHANGED, removed: changeKinds.REMOVED }} />
        <SegmentedControl size="xs" visibleFrom="md" data={choicesOf(layouts)} value={layout} onChange={setLayout} />
      </Group>
    </Section>
  );
}
