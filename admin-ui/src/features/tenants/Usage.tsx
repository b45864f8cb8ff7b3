// What a tenant uses, against its limits.

import { Group, Progress, SimpleGrid, Stack, Text } from "@mantine/core";
import { locale, messages } from "@/language";
import { Tag } from "@/ui/StatusBadge";
import { formatRelative } from "@/ui/Time";
import { SHARE_KINDS, type ShareKind, type Shares, shareNames, toneOf } from "./shares";

export const USAGE_REFRESH_MS = 10_000;

const t = messages({
  of: [(used: string, limit: string) => `${used} of ${limit}`, (used: string, limit: string) => `${used} / ${limit}`],
  reached: ["Limit reached", "已达限额"],
  near: ["Near the limit", "接近限额"],
  measured: [(when: string) => `Measured ${when}.`, (when: string) => `统计时间：${when}。`],
});

const consequences = messages({
  runningInstances: [
    "At the limit, nothing new starts until some have ended.",
    "达到限额后，须等部分实例结束才能发起新的实例。",
  ],
  storageMegabytes: [
    "At the limit, nothing new starts and tables take no new rows.",
    "达到限额后，无法发起新的实例，也无法向数据表添加数据。",
  ],
  requestsPerSecond: [
    "Requests beyond the limit are refused, and can be sent again.",
    "超出限额的请求会被拒绝，可稍后重发。",
  ],
  scriptSecondsPerMinute: [
    "Beyond the limit, nothing new starts and timers wait.",
    "超出限额后，无法发起新的实例，定时器会暂缓。",
  ],
});

const amount = (value: number) => value.toLocaleString(locale, { maximumFractionDigits: 1 });

export const describeShare = ({ used, limit }: Shares[ShareKind]) => t.of(amount(used), amount(limit));

/** Says so if any of these shares is used up, or nearly. */
export function Pressure({ on }: { on: Shares[ShareKind][] }) {
  const tones = on.map(toneOf);
  if (tones.includes("bad")) return <Tag tone="bad">{t.reached}</Tag>;
  return tones.includes("warning") && <Tag tone="warning">{t.near}</Tag>;
}

function Meter({ kind, shares }: { kind: ShareKind; shares: Shares }) {
  const share = shares[kind];
  const tone = toneOf(share);
  const measuredAt = kind === "storageMegabytes" && shares.storageMeasuredAt;
  return (
    <Stack gap={6} role="group" aria-label={shareNames[kind]}>
      <Group gap="xs">
        <Text size="sm" fw={500}>
          {shareNames[kind]}
        </Text>
        <Pressure on={[share]} />
        <Text size="sm" ms="auto">
          {describeShare(share)}
        </Text>
      </Group>
      <Progress
        aria-label={shareNames[kind]}
        value={Math.min(100, Math.round((100 * share.used) / share.limit))}
        data-tone={tone}
        color={tone && "var(--tone)"}
      />
      <Text size="xs" c="dimmed">
        {consequences[kind]} {measuredAt && t.measured(formatRelative(measuredAt))}
      </Text>
    </Stack>
  );
}

export function Usage({ shares }: { shares: Shares }) {
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl" verticalSpacing="lg">
      {SHARE_KINDS.map((kind) => (
        <Meter key={kind} kind={kind} shares={shares} />
      ))}
    </SimpleGrid>
  );
}
