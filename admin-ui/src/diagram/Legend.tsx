// What the colours on a diagram mean.

import { ColorSwatch, Group, Text } from "@mantine/core";
import type { Mark } from "./Diagram";
import "./theme.css";

export function Legend({ of }: { of: Partial<Record<Mark, string>> }) {
  return (
    <Group gap="md">
      {Object.entries(of).map(([mark, meaning]) => (
        <Group key={mark} gap={6} className={`mark-${mark}`}>
          <ColorSwatch
            size={12}
            withShadow={false}
            color={mark === "visited" ? "var(--mantine-color-body)" : "var(--mark)"}
            bd="2px solid var(--mark)"
          />
          <Text size="xs" c="dimmed">
            {meaning}
          </Text>
        </Group>
      ))}
    </Group>
  );
}
