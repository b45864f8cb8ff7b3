// Each process's period of retention, beside what its model proposes.

import { Anchor, Group, NativeSelect } from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import { terms } from "@/features/processes/terms";
import { messages } from "@/language";
import { choicesOf } from "@/ui/choices";
import { CountBox } from "@/ui/CountBox";
import { TwoLines } from "@/ui/Facts";
import { Rows } from "@/ui/Rows";
import { Section } from "@/ui/Section";
import { describePeriod, type Period, type Settings } from "./periods";

const t = messages({
  title: ["By process", "按流程设置"],
  description: ["A called process is kept for as long as the one that called it.", "被调用的流程随调用方一同保留。"],
  kept: ["Kept for", "保留期限"],
  keptOf: [(process: string) => `Period of ${process}`, (process: string) => `${process}的保留期限`],
  daysOf: [(process: string) => `Days to keep ${process}`, (process: string) => `${process}的保留天数`],
  general: [(period: string) => `As set above: ${period}`, (period: string) => `同上：${period}`],
  own: ["A number of days", "指定天数"],
  proposes: [(period: string) => `Its model proposes ${period}.`, (period: string) => `模型建议保留 ${period}。`],
  use: ["Use that", "采用"],
});

type Props = { form: UseFormReturnType<Settings>; period: Period; at: number };

function Proposal({ form, period, at }: Props) {
  const { proposedDays, rule, days } = period;
  const isInUse = rule === "general" ? form.values.followModels : rule === "own" && days === proposedDays;
  const use = () => form.setFieldValue(`periods.${at}`, { ...period, rule: "own", days: proposedDays });
  return (
    <>
      {t.proposes(describePeriod(proposedDays))}{" "}
      {!isInUse && (
        <Anchor component="button" type="button" inherit onClick={use}>
          {t.use}
        </Anchor>
      )}
    </>
  );
}

function PeriodInput({ form, period: { name, rule, proposedDays }, at }: Props) {
  const { followModels, days } = form.values;
  const general = t.general(describePeriod((followModels ? proposedDays : null) ?? days));
  return (
    <Group gap="xs" align="start">
      <NativeSelect
        aria-label={t.keptOf(name)}
        flex="0 1 220px"
        data={choicesOf({ general, own: t.own, forEver: describePeriod(null) })}
        {...form.getInputProps(`periods.${at}.rule`)}
      />
      {rule === "own" && <CountBox aria-label={t.daysOf(name)} w={110} {...form.getInputProps(`periods.${at}.days`)} />}
    </Group>
  );
}

export function ProcessPeriods({ form }: Pick<Props, "form">) {
  return (
    <Section title={t.title} description={t.description}>
      <Rows
        items={form.values.periods.map((period, at) => ({ id: period.process, period, at }))}
        columns={[
          {
            title: terms.process,
            cell: ({ period, at }) => (
              <TwoLines
                first={period.name}
                second={period.proposedDays !== null && <Proposal form={form} period={period} at={at} />}
              />
            ),
          },
          { title: t.kept, cell: ({ period, at }) => <PeriodInput form={form} period={period} at={at} /> },
        ]}
      />
    </Section>
  );
}
