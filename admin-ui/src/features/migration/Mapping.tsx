// What becomes of the open work at each step that the new version lacks, or at any other that is chosen.

import { Box, Button, Group, NativeSelect, Select, Stack, Text } from "@mantine/core";
import { IconBulb } from "@tabler/icons-react";
import { useState } from "react";
import { type Step, stepOptions } from "@/diagram/steps";
import { formatCount } from "@/features/processes/terms";
import { messages } from "@/language";
import { choicesOf } from "@/ui/choices";
import { TwoLines } from "@/ui/Facts";
import type { Rules } from "./plan";
import type { Comparison } from "./useComparison";

const fates = messages({
  none: ["Leave on the old version", "留在旧版本"],
  map: ["Carry on as", "沿用到"],
  move: ["Begin afresh at", "重新开始于"],
  cancel: ["Cancel its work", "取消其工作"],
});

const t = messages({
  same: ["Stay at the same step", "保持在同一步骤"],
  allKept: [
    "Every step is in both versions, so open work carries on where it is, with its tasks, claims, drafts and times.",
    "所有步骤在两个版本中都存在，未完成的工作会原地继续，任务、认领、草稿和期限都会保留。",
  ],
  explanation: [
    "“Carry on” keeps the task, its claim, draft and times. “Begin afresh” closes it, and starts the other step. Steps that are not listed carry on where they are.",
    "“沿用”会保留任务及其认领、草稿和期限；“重新开始”会关闭任务并启动另一步骤。未列出的步骤会原地继续。",
  ],
  open: [(count: string) => `${count} waiting here`, (count: string) => `${count} 个在此等待`],
  fateOf: [(step: string) => `What becomes of ${step}`, (step: string) => `${step}的处理方式`],
  targetOf: [(step: string) => `New step for ${step}`, (step: string) => `${step}对应的新步骤`],
  choose: ["Choose a step", "选择步骤"],
  suggested: [(step: string) => `Use the suggestion: ${step}`, (step: string) => `采用建议：${step}`],
  another: ["Decide about another step", "处理其他步骤"],
});

/** Nothing ever waits at these. */
const PASSING = ["startEvent", "endEvent", "exclusiveGateway", "intermediateThrowEvent"];

type Fate = keyof typeof fates;
type Props = { comparison: Comparison; rules: Rules; onChange: (changes: Partial<Rules>) => void };

function Row({ step, comparison: { after, renames, openAt }, rules, onChange }: Props & { step: Step }) {
  const { id } = step;
  const [mapped, moved] = [rules.mappings, rules.moves].map((list) => list.find(({ from }) => from === id));
  const fate: Fate = mapped ? "map" : moved ? "move" : rules.cancel.includes(id) ? "cancel" : "none";
  const target = (mapped ?? moved)?.to;
  const suggested = renames.find(({ from }) => from === id)?.to;
  const targetsFor = (fate: Fate) =>
    after.all.filter(({ type }) => (fate === "map" ? type === step.type : type !== "boundaryEvent"));

  function decide(fate: Fate, to?: string) {
    const others = (list: Rules["moves"]) => list.filter(({ from }) => from !== id);
    const mapping = [{ from: id, to: to ?? "" }];
    onChange({
      mappings: [...others(rules.mappings), ...(fate === "map" ? mapping : [])],
      moves: [...others(rules.moves), ...(fate === "move" ? mapping : [])],
      cancel: [...rules.cancel.filter((each) => each !== id), ...(fate === "cancel" ? [id] : [])],
    });
  }
  return (
    <Group gap="xs">
      <Box flex="1 1 200px">
        <TwoLines first={step.name} second={t.open(formatCount(openAt(id)))} />
      </Box>
      <NativeSelect
        aria-label={t.fateOf(step.name)}
        flex="1 1 200px"
        value={fate}
        data={choicesOf(after.find(id)?.type === step.type ? { ...fates, none: t.same } : fates)}
        onChange={({ target: { value } }) =>
          decide(value as Fate, targetsFor(value as Fate).find((each) => each.id === (target ?? suggested))?.id)
        }
      />
      <Box flex="1 1 240px">
        {target !== undefined && (
          <Select
            aria-label={t.targetOf(step.name)}
            placeholder={t.choose}
            searchable
            allowDeselect={false}
            error={!target}
            data={stepOptions(targetsFor(fate))}
            value={target || null}
            onChange={(to) => decide(fate, to ?? undefined)}
          />
        )}
        {fate === "none" && suggested && (
          <Button
            variant="light"
            maw="100%"
            leftSection={<IconBulb size={16} />}
            onClick={() => decide("map", suggested)}
          >
            {t.suggested(after.nameOf(suggested))}
          </Button>
        )}
      </Box>
    </Group>
  );
}

export function Mapping(props: Props) {
  const {
    rules,
    comparison: { before, after },
  } = props;
  const decided = [...rules.mappings, ...rules.moves].map(({ from }) => from).concat(rules.cancel);
  const [chosen, setChosen] = useState(decided);
  const waitable = before.all.filter(({ id, type }) => !PASSING.includes(type) || decided.includes(id));
  const listed = waitable.filter(({ id, type }) => after.find(id)?.type !== type || chosen.includes(id));
  return (
    <Stack gap="sm">
      <Text size="sm" c="dimmed">
        {listed.length > 0 ? t.explanation : t.allKept}
      </Text>
      {listed.map((step) => (
        <Row key={step.id} step={step} {...props} />
      ))}
      <Select
        key={chosen.length}
        aria-label={t.another}
        placeholder={t.another}
        searchable
        maw={320}
        value={null}
        data={stepOptions(waitable.filter((step) => !listed.includes(step)))}
        onChange={(id) => id && setChosen([...chosen, id])}
      />
    </Stack>
  );
}
