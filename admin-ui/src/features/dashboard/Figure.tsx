import { Group, Text } from "@mantine/core";
import { IconArrowUpRight } from "@tabler/icons-react";
import { Link } from "react-router";
import { formatCount } from "@/features/processes/terms";
import { Section } from "@/ui/Section";
import type { Tone } from "@/ui/StatusBadge";

const SHARE = "1 1 160px";

/** One number in a card. It takes its tone only when it is not zero. */
export function Figure({ label, count, tone, to }: { label: string; count: number; tone?: Tone; to?: string }) {
  const card = (
    <Section h={to && "100%"} py="sm" flex={SHARE}>
      <Group justify="space-between" wrap="nowrap" gap={4}>
        <Text size="sm" c="dimmed">
          {label}
        </Text>
        {to && <IconArrowUpRight size={16} color="var(--mantine-color-dimmed)" />}
      </Group>
      <Text fz={28} fw={650} lh={1.3} data-tone={tone} c={tone && count > 0 ? "var(--tone)" : undefined}>
        {formatCount(count)}
      </Text>
    </Section>
  );
  return to ? (
    <Link to={to} style={{ color: "inherit", textDecoration: "none", flex: SHARE }}>
      {card}
    </Link>
  ) : (
    card
  );
}
