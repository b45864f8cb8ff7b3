import { Anchor, Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconChevronLeft } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

interface Props {
  title: string;
  /** Beside the title, such as a status. */
  badge?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  back?: { to: string; label: string };
  children?: ReactNode;
}

/** A page's heading, and its parts one below the other. */
export function Page({ title, badge, description, actions, back, children }: Props) {
  useDocumentTitle(`${title} · Stepwell`);
  return (
    <Stack gap="md">
      <div>
        {back && (
          <Anchor
            component={Link}
            to={back.to}
            size="sm"
            c="dimmed"
            mb={6}
            className="screen-only"
            display="inline-flex"
            style={{ alignItems: "center" }}
          >
            <IconChevronLeft size={16} />
            {back.label}
          </Anchor>
        )}
        <Group justify="space-between" align="flex-start" gap="sm" mb={4}>
          <Stack gap={2} flex="1 1 14rem" miw={0}>
            <Group gap="4px 12px">
              <Title order={1} miw={0}>
                {title}
              </Title>
              {badge}
            </Group>
            {description && (
              <Text component="div" size="sm" c="dimmed">
                {description}
              </Text>
            )}
          </Stack>
          {actions && (
            <Group gap="xs" className="screen-only">
              {actions}
            </Group>
          )}
        </Group>
      </div>
      {children}
    </Stack>
  );
}
