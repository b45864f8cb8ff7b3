import { Stack, Text, ThemeIcon } from "@mantine/core";
import { IconListSearch } from "@tabler/icons-react";
import type { ComponentType, ReactNode } from "react";

interface Props {
  icon?: ComponentType<{ size?: number; stroke?: number }>;
  title: string;
  hint?: ReactNode;
  action?: ReactNode;
}

/** Says why there is nothing to show, and what to do about it. */
export function Empty({ icon: Icon = IconListSearch, title, hint, action }: Props) {
  return (
    <Stack align="center" ta="center" gap={6} py={48} px="md">
      <ThemeIcon variant="light" size={52} radius="xl" mb={6}>
        <Icon size={26} stroke={1.6} />
      </ThemeIcon>
      <Text fw={600} maw={440}>
        {title}
      </Text>
      {hint && (
        <Text size="sm" c="dimmed" maw={440}>
          {hint}
        </Text>
      )}
      {action && <div style={{ marginTop: 10 }}>{action}</div>}
    </Stack>
  );
}
