// The frame of the pages on which a request is made, decided or read.

import { Button, Group, Text } from "@mantine/core";
import { IconLock } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { Empty } from "@/ui/Empty";
import { Page } from "@/ui/Page";
import { Person, type Named } from "@/ui/Person";
import { Section } from "@/ui/Section";
import { formatDateTime } from "@/ui/Time";
import { joined, processName } from "./naming";
import classes from "./Sheet.module.css";

export function Sheet({ beside, children }: { beside: ReactNode; children: ReactNode }) {
  return (
    <div className={classes.sheet}>
      <div className={classes.main}>{children}</div>
      {beside}
    </div>
  );
}

/** Stays in view, however long the form above it is. */
export function ActionBar({ children }: { children: ReactNode }) {
  return <div className={`${classes.actions} screen-only`}>{children}</div>;
}

interface Request {
  title: string | null;
  number: string | null;
  startedAt: string;
  initiator: Named | null;
  process: { key: string; name: string | null };
}

export function Byline({ request }: { request: Request }) {
  return (
    <Group gap="2px 12px" mt={4}>
      <Text component="span" c="var(--mantine-color-text)" lh={1}>
        <Person user={request.initiator} />
      </Text>
      {joined(request.title && processName(request.process), request.number, formatDateTime(request.startedAt))}
    </Group>
  );
}

export function Missing({
  title,
  why,
  hint,
  back,
}: {
  title: string;
  why: string;
  hint: string;
  back: { to: string; label: string };
}) {
  const action = (
    <Button component={Link} to={back.to} variant="default">
      {back.label}
    </Button>
  );
  return (
    <Page title={title}>
      <Section>
        <Empty icon={IconLock} title={why} hint={hint} action={action} />
      </Section>
    </Page>
  );
}
