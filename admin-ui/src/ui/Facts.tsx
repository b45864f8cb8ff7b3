// Small ways of showing what is known about a thing.

import { ActionIcon, Code, CopyButton, Group, SimpleGrid, Text } from "@mantine/core";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Tag } from "./StatusBadge";
import { words } from "./words";

const BREAKS_ANYWHERE = { overflowWrap: "anywhere" } as const;

/** Names and values in a grid. Those without a value are left out. */
export function Facts({ of, columns = 4 }: { of: [name: string, value: ReactNode][]; columns?: number }) {
  return (
    <SimpleGrid component="dl" m={0} cols={{ base: Math.min(2, columns), md: columns }}>
      {of
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <Text component="dt" size="xs" c="dimmed" mb={2}>
              {name}
            </Text>
            <Text component="dd" size="sm" m={0} style={BREAKS_ANYWHERE}>
              {value}
            </Text>
          </div>
        ))}
    </SimpleGrid>
  );
}

/** A cell's main text, with a quieter line below it. */
export function TwoLines({ first, second }: { first: ReactNode; second?: ReactNode }) {
  return (
    <>
      <Text component="span" display="block" size="sm" fw={500} miw="5em" style={BREAKS_ANYWHERE}>
        {first}
      </Text>
      {second && (
        <Text component="span" display="block" size="xs" fw={400} c="dimmed" style={BREAKS_ANYWHERE}>
          {second}
        </Text>
      )}
    </>
  );
}

export function Tags({ of, otherwise }: { of: readonly string[] | null; otherwise?: string }) {
  if (!of?.length) {
    return (
      <Text component="span" size="sm" c="dimmed">
        {otherwise}
      </Text>
    );
  }
  return (
    <Group gap={4}>
      {of.map((text) => (
        <Tag key={text} tone="neutral">
          {text}
        </Tag>
      ))}
    </Group>
  );
}

export function Copyable({ text }: { text: string }) {
  return (
    <Group gap={4} wrap="nowrap">
      <Code style={BREAKS_ANYWHERE}>{text}</Code>
      <CopyButton value={text}>
        {({ copied, copy }) => (
          <ActionIcon variant="subtle" color="gray" aria-label={copied ? words.copied : words.copy} onClick={copy}>
            {copied ? <IconCheck size={16} /> : <IconCopy size={16} />}
          </ActionIcon>
        )}
      </CopyButton>
    </Group>
  );
}

/** Text as it is, or any other value as indented JSON. */
export function Verbatim({ value }: { value: unknown }) {
  return (
    <Code block mah={360} tabIndex={0} style={{ whiteSpace: "pre-wrap", ...BREAKS_ANYWHERE }}>
      {typeof value === "string" ? value : JSON.stringify(value, null, 2)}
    </Code>
  );
}
