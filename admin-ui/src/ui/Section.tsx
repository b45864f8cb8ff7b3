import { Box, Group, Text, Title, type BoxProps } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "./ui.module.css";

interface Props extends BoxProps {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A card that holds one part of a page. */
export function Section({ title, description, actions, className = "", children, ...box }: Props) {
  return (
    <Box component="section" className={`${classes.section} ${className}`} {...box}>
      {(title || actions) && (
        <Group justify="space-between" gap="xs" mb="sm">
          <Box flex={description ? "1 1 14rem" : "1 1 8rem"}>
            {title && <Title order={2}>{title}</Title>}
            {description && (
              <Text size="sm" c="dimmed">
                {description}
              </Text>
            )}
          </Box>
          {actions && (
            <Group gap="xs" className="screen-only">
              {actions}
            </Group>
          )}
        </Group>
      )}
      {children}
    </Box>
  );
}
