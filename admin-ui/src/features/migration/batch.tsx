// A migration or repair that runs in the background, and how far it has come.

import { Progress } from "@mantine/core";
import { type ResultOf, graphql } from "@/api";
import { messages } from "@/language";
import { Tag } from "@/ui/StatusBadge";

const statuses = messages({
  RUNNING: ["Running", "进行中"],
  PAUSED: ["Paused", "已暂停"],
  FINISHED: ["Finished", "已完成"],
  CANCELLED: ["Stopped", "已中止"],
});

export const batchWords = messages({
  batches: ["Batches", "批量操作"],
  migration: [
    (from: number, to: number) => `Migration from version ${from} to ${to}`,
    (from: number, to: number) => `从版本 ${from} 迁移到 ${to}`,
  ],
  repair: ["Repair", "修复"],
  progress: ["Progress", "进度"],
  changed: ["Changed", "已处理"],
  blocked: ["Blocked", "受阻"],
});

const TONES = { RUNNING: "info", PAUSED: "warning", FINISHED: "good", CANCELLED: "neutral" } as const;

export const BatchFields = graphql(`
  fragment BatchFields on Batch {
    id
    kind
    status
    process
    fromVersion
    toVersion
    total
    changed
    blocked
    startedAt
    startedBy {
      id
      username
      name
    }
  }
`);
type Batch = ResultOf<typeof BatchFields>;

export const describeBatch = ({ fromVersion, toVersion }: Batch) =>
  fromVersion && toVersion ? batchWords.migration(fromVersion, toVersion) : batchWords.repair;

export function BatchStatus({ status }: Pick<Batch, "status">) {
  return <Tag tone={TONES[status]}>{statuses[status]}</Tag>;
}

export function BatchProgress({ batch: { total, changed, blocked, status }, size }: { batch: Batch; size: string }) {
  const percent = (count: number) => (100 * count) / Math.max(1, total, changed + blocked);
  return (
    <Progress.Root size={size} transitionDuration={400}>
      <Progress.Section value={percent(changed)} animated={status === "RUNNING"} aria-label={batchWords.changed} />
      <Progress.Section value={percent(blocked)} color="orange" aria-label={batchWords.blocked} />
    </Progress.Root>
  );
}
