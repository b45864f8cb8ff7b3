import { Button, Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconLanguage } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { language, LANGUAGE_NAMES, switchLanguage } from "@/language";
import { Brand } from "@/shell/Brand";
import classes from "./Doorway.module.css";
import { t } from "./messages";

const STEP_WIDTHS = ["100%", "82%", "64%", "46%", "28%", "10%"];

/** The frame of the pages that come before signing in. */
export function Doorway({ title, children }: { title: string; children: ReactNode }) {
  useDocumentTitle(`${title} · Stepwell`);
  const other = language === "en" ? "zh" : "en";
  return (
    <main className={classes.doorway}>
      <div className={classes.panel}>
        <Group justify="space-between">
          <Brand />
          <Button
            variant="subtle"
            color="gray"
            size="xs"
            leftSection={<IconLanguage size={16} />}
            onClick={() => switchLanguage(other)}
          >
            {LANGUAGE_NAMES[other]}
          </Button>
        </Group>
        <Stack className={classes.content}>
          <Title order={1}>{title}</Title>
          {children}
        </Stack>
      </div>
      <div className={classes.art}>
        <Text fz={34} fw={650} lh={1.2} lts="-0.02em" maw={460}>
          {t.promise}
        </Text>
        <Text c="well.2" mt="sm" mb={48}>
          {t.pitch}
        </Text>
        {STEP_WIDTHS.map((width, depth) => (
          <div key={width} className={classes.step} style={{ width, opacity: 0.2 + depth * 0.16 }} />
        ))}
      </div>
    </main>
  );
}
