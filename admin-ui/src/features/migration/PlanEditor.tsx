// The wizard's second step: which instances move, how, and which called processes move with them.

import { Button, Group, MultiSelect, SimpleGrid, TagsInput } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { ask, graphql } from "@/api";
import { stepOptions } from "@/diagram/steps";
import { messages } from "@/language";
import { Loaded } from "@/ui/Loaded";
import { attempt } from "@/ui/notify";
import { RemovablePill } from "@/ui/RemovablePill";
import { Section } from "@/ui/Section";
import { type Plan, rulesOf } from "./plan";
import { RulesEditor } from "./RulesEditor";
import { type Comparison, useComparison } from "./useComparison";
import { VersionPair } from "./VersionPair";

const t = messages({
  which: ["Which instances", "迁移哪些实例"],
  whichHint: [
    "All that are open on the old version, unless you narrow them here.",
    "默认迁移旧版本上所有未结束的实例，也可以在这里缩小范围。",
  ],
  steps: ["Only those waiting at", "仅停留在这些步骤的实例"],
  ids: ["Only those with these ids", "仅这些 ID 的实例"],
  searched: [
    (filter: string) => `Only those that the search found: ${filter}`,
    (filter: string) => `仅搜索到的实例：${filter}`,
  ],
  changedBy: ["Only those that the earlier migration moved", "仅上次迁移过的实例"],
  how: ["What becomes of them", "如何迁移"],
  called: [(key: string) => `Called process ${key}`, (key: string) => `被调用的流程 ${key}`],
  calledHint: [
    "A request and all that it has called move together, or not at all.",
    "申请及其调用的所有实例要么一起迁移，要么都不迁移。",
  ],
  addCalled: [(key: string) => `Migrate the calls of ${key} too`, (key: string) => `同时迁移对 ${key} 的调用`],
  oneVersion: ["That process has only one version.", "该流程只有一个版本。"],
  remove: ["Remove", "移除"],
});

const Newest = graphql(`
  query NewestVersions($key: String!) {
    process(key: $key) {
      versions(first: 2) {
        nodes {
          version
        }
      }
    }
  }
`);

type Called = Plan["called"][number];

function CalledPlan({
  plan,
  onChange,
  onRemove,
}: {
  plan: Called;
  onChange: (plan: Called) => void;
  onRemove: () => void;
}) {
  const comparison = useComparison(plan);
  const actions = (
    <>
      <VersionPair versions={plan} onChange={(versions) => onChange({ ...versions, ...rulesOf({}) })} />
      <Button variant="default" onClick={onRemove}>
        {t.remove}
      </Button>
    </>
  );
  return (
    <Section title={t.called(plan.process)} description={t.calledHint} actions={actions}>
      <Loaded result={comparison.result}>
        {() => (
          <RulesEditor comparison={comparison} rules={plan} onChange={(changes) => onChange({ ...plan, ...changes })} />
        )}
      </Loaded>
    </Section>
  );
}

export function PlanEditor({
  comparison,
  plan,
  onChange,
}: {
  comparison: Comparison;
  plan: Plan;
  onChange: (changes: Partial<Plan>) => void;
}) {
  const { before, openAt } = comparison;
  const callable = new Set(before.all.flatMap(({ calls }) => (calls && !calls.includes("{") ? [calls] : [])));
  const unplanned = [...callable].filter((key) => !plan.called.some(({ process }) => process === key));
  const search = Object.entries(plan.filter ?? {})
    .map(([name, value]) => `${name} ${JSON.stringify(value)}`)
    .join(", ");

  async function addCalled(key: string) {
    const [to, from] = (await ask(Newest, { key })).process?.versions.nodes ?? [];
    if (!from) throw new Error(t.oneVersion);
    onChange({
      called: [...plan.called, { process: key, fromVersion: from.version, toVersion: to.version, ...rulesOf({}) }],
    });
  }
  return (
    <>
      <Section title={t.how}>
        <RulesEditor comparison={comparison} rules={plan} onChange={onChange} />
      </Section>
      {plan.called.map((called, at) => (
        <CalledPlan
          key={called.process}
          plan={called}
          onChange={(changed) => onChange({ called: plan.called.with(at, changed) })}
          onRemove={() => onChange({ called: plan.called.toSpliced(at, 1) })}
        />
      ))}
      {unplanned.length > 0 && (
        <Group gap="xs">
          {unplanned.map((key) => (
            <Button
              key={key}
              variant="default"
              leftSection={<IconPlus size={16} />}
              onClick={() => void attempt(() => addCalled(key))}
            >
              {t.addCalled(key)}
            </Button>
          ))}
        </Group>
      )}
      <Section title={t.which} description={t.whichHint}>
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <MultiSelect
            label={t.steps}
            searchable
            data={stepOptions(before.all.filter(({ id }) => openAt(id) > 0 || plan.steps.includes(id)))}
            value={plan.steps}
            onChange={(steps) => onChange({ steps })}
          />
          <TagsInput
            label={t.ids}
            splitChars={[",", " ", "\n"]}
            value={plan.instanceIds}
            onChange={(instanceIds) => onChange({ instanceIds })}
          />
        </SimpleGrid>
        {(search || plan.changedBy) && (
          <Group gap={6} mt="sm">
            {search && <RemovablePill text={t.searched(search)} onRemove={() => onChange({ filter: undefined })} />}
            {plan.changedBy && <RemovablePill text={t.changedBy} onRemove={() => onChange({ changedBy: undefined })} />}
          </Group>
        )}
      </Section>
    </>
  );
}
