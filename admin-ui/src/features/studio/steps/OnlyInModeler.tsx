// Says why a model cannot be shown as a list of steps.

import { Button } from "@mantine/core";
import { IconSitemap } from "@tabler/icons-react";
import { messages } from "@/language";
import { Empty } from "@/ui/Empty";
import type { Obstacle, Reason } from "../model/blocks";
import { kindOf, titleOf } from "../wording";

const t = messages({
  title: ["This process opens only in the modeler", "此流程只能在建模器中打开"],
  open: ["Show it in the modeler", "在建模器中查看"],
});

const REASONS: Record<Reason, (name: string, kind: string) => string> = messages({
  pools: [
    () => "It has lanes or several pools, which a list of steps cannot show.",
    () => "它包含泳道或多个泳池，步骤列表无法显示。",
  ],
  starts: [
    () => "A list of steps has one start, with one way out of it.",
    () => "步骤列表只能有一个开始节点，且只有一条出线。",
  ],
  element: [
    (name: string, kind: string) => `A list of steps has no place for “${name}”${name === kind ? "" : ` (${kind})`}.`,
    (name: string, kind: string) => `步骤列表无法显示“${name}”${name === kind ? "" : `（${kind}）`}。`,
  ],
  loop: [
    (name: string) => `A flow leads back to “${name}”, and a list of steps runs only downward.`,
    (name: string) => `有连线回到“${name}”，而步骤列表只能自上而下。`,
  ],
  answers: [
    (name: string) => `Several flows lead on from “${name}” without a gateway.`,
    (name: string) => `“${name}”不经网关就分出了多条连线。`,
  ],
  crossing: [
    (name: string) => `Branches cross at “${name}”, instead of each meeting its own neighbours again.`,
    (name: string) => `分支在“${name}”处交叉，没有成对地汇合。`,
  ],
  mismatch: [
    (name: string) => `The branches that meet at “${name}” are not joined in the way that they were split.`,
    (name: string) => `在“${name}”处汇合的分支，其汇合方式与分开方式不一致。`,
  ],
  loose: [(name: string) => `“${name}” lacks a flow in or out.`, (name: string) => `“${name}”缺少进入或离开的连线。`],
  deep: [
    (name: string) => `Branches are nested too deeply at “${name}”.`,
    (name: string) => `“${name}”处的分支嵌套过深。`,
  ],
});

export function OnlyInModeler({ obstacle: { reason, element }, onOpen }: { obstacle: Obstacle; onOpen: () => void }) {
  const hint = REASONS[reason](element ? titleOf(element) : "", element ? kindOf(element) : "");
  return <Empty icon={IconSitemap} title={t.title} hint={hint} action={<Button onClick={onOpen}>{t.open}</Button>} />;
}
