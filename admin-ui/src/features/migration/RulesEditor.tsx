// Every choice that a plan makes for one process.

import { Accordion, MultiSelect, Radio, SimpleGrid, Stack, TagsInput, Textarea, Title } from "@mantine/core";
import { type Step, stepOptions } from "@/diagram/steps";
import { messages } from "@/language";
import { Mapping } from "./Mapping";
import type { Rules } from "./plan";
import type { Comparison } from "./useComparison";

const t = messages({
  mapping: ["Open work", "未完成的工作"],
  past: ["Instances that are already past a new step", "已越过新增步骤的实例"],
  PASS: ["Move them, and skip the new step", "迁移，并跳过新增步骤"],
  SEND_THROUGH: ["Move them, and send them back through it", "迁移，并退回去经过新增步骤"],
  STAY: ["Leave them on the old version", "留在旧版本"],
  branches: ["New parallel branches", "新增的并行分支"],
  start: ["Start these steps now", "立即启动这些步骤"],
  done: ["Count these as done", "视为已完成"],
  branchHint: ["For instances between the split and the join.", "适用于处在分支与汇合之间的实例。"],
  timesAndPeople: ["Times and people", "期限与处理人"],
  resetTimers: ["Work out the times anew at", "重新计算这些步骤的期限"],
  resetHint: ["Elsewhere, timers and due dates keep their times.", "其他步骤的定时器和期限保持不变。"],
  reassign: ["Assign anew at", "重新分配这些步骤"],
  reassignHint: ["Elsewhere, tasks stay with whoever has them.", "其他任务仍由当前处理人负责。"],
  variables: ["Variables", "变量"],
  script: ["Script", "脚本"],
  scriptHint: ["Rhai, run once in each instance.", "Rhai 脚本，在每个实例中运行一次。"],
  unset: ["Then remove these variables", "随后删除这些变量"],
});

const TIMED = ["userTask", "intermediateCatchEvent", "boundaryEvent", "startEvent"];

type Props = { comparison: Comparison; rules: Rules; onChange: (changes: Partial<Rules>) => void };

export function RulesEditor({ comparison, rules, onChange }: Props) {
  const { before, after } = comparison;
  const added = after.all.filter(({ id }) => !before.find(id) && !rules.mappings.some(({ to }) => to === id));
  const steps = (field: "start" | "done" | "resetTimers" | "reassign", description: string, among: Step[]) => (
    <MultiSelect
      label={t[field]}
      description={description}
      searchable
      data={stepOptions(among)}
      value={rules[field]}
      onChange={(ids) => onChange({ [field]: ids })}
    />
  );
  const panels = [
    {
      title: t.branches,
      isUsed: rules.start.length + rules.done.length > 0,
      fields: (
        <>
          {steps("start", t.branchHint, added)}
          {steps("done", t.branchHint, added)}
        </>
      ),
    },
    {
      title: t.timesAndPeople,
      isUsed: rules.resetTimers.length + rules.reassign.length > 0,
      fields: (
        <>
          {steps(
            "resetTimers",
            t.resetHint,
            after.all.filter(({ type }) => TIMED.includes(type)),
          )}
          {steps(
            "reassign",
            t.reassignHint,
            after.all.filter(({ type }) => type === "userTask"),
          )}
        </>
      ),
    },
    {
      title: t.variables,
      isUsed: !!rules.script || rules.unset.length > 0,
      fields: (
        <>
          <Textarea
            label={t.script}
            description={t.scriptHint}
            placeholder="total = price * quantity;"
            autosize
            minRows={3}
            spellCheck={false}
            styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
            value={rules.script}
            onChange={({ target }) => onChange({ script: target.value })}
          />
          <TagsInput label={t.unset} value={rules.unset} onChange={(unset) => onChange({ unset })} />
        </>
      ),
    },
  ];
  return (
    <Stack gap="lg">
      <div>
        <Title order={3} fz="sm" mb={4}>
          {t.mapping}
        </Title>
        <Mapping comparison={comparison} rules={rules} onChange={onChange} />
      </div>
      {added.length > 0 && (
        <Radio.Group
          label={t.past}
          labelProps={{ fw: 650 }}
          value={rules.pastNewSteps}
          onChange={(choice) => onChange({ pastNewSteps: choice as Rules["pastNewSteps"] })}
        >
          <Stack gap="xs" mt="xs">
            {(["PASS", "SEND_THROUGH", "STAY"] as const).map((choice) => (
              <Radio key={choice} value={choice} label={t[choice]} />
            ))}
          </Stack>
        </Radio.Group>
      )}
      <Accordion
        multiple
        variant="contained"
        defaultValue={panels.flatMap(({ isUsed }, at) => (isUsed ? [String(at)] : []))}
      >
        {panels.map(({ title, fields }, at) => (
          <Accordion.Item key={title} value={String(at)}>
            <Accordion.Control fz="sm">{title}</Accordion.Control>
            <Accordion.Panel>
              <SimpleGrid cols={{ base: 1, sm: 2 }}>{fields}</SimpleGrid>
            </Accordion.Panel>
          </Accordion.Item>
        ))}
      </Accordion>
    </Stack>
  );
}
