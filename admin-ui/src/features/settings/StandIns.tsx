import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { graphql, mutate, useData } from "@/api";
import { useViewer } from "@/session/viewer";
import { FormDialog } from "@/ui/FormDialog";
import { Loaded } from "@/ui/Loaded";
import { attempt } from "@/ui/notify";
import { Initials, nameOf } from "@/ui/Person";
import { Section } from "@/ui/Section";
import { Tag } from "@/ui/StatusBadge";
import { formatDate } from "@/ui/Time";
import { UserPicker } from "@/ui/UserPicker";
import { t } from "./messages";

// The server keeps at most 50 periods for one person.
const MyStandIns = graphql(`
  query MyStandIns {
    standIns(first: 100) {
      nodes {
        id
        startsAt
        endsAt
        owner {
          id
          username
          name
        }
        deputy {
          username
          name
        }
      }
    }
  }
`);
const Name = graphql(`
  mutation NameMyStandIn($input: NameStandInInput!) {
    nameStandIn(input: $input) {
      id
    }
  }
`);
const End = graphql(`
  mutation EndMyStandIn($id: ID!) {
    endStandIn(id: $id) {
      id
    }
  }
`);

export function StandIns() {
  const viewer = useViewer();
  const result = useData(MyStandIns, {});
  const [isNaming, setNaming] = useState(false);
  return (
    <Section title={t.standIns} description={t.standInsHint}>
      <Stack gap="sm">
        <Loaded result={result}>
          {({ standIns: { nodes } }) =>
            nodes.map(({ id, owner, deputy, startsAt, endsAt }) => {
              const isMine = owner?.id === viewer.id;
              return (
                <Group key={id} gap="sm" wrap="nowrap">
                  <Initials user={isMine ? deputy : owner} size={34} />
                  <Stack gap={0} flex={1}>
                    <Text size="sm" fw={550}>
                      {isMine ? t.standsInForYou(nameOf(deputy)) : t.youStandIn(nameOf(owner))}
                    </Text>
                    <Text size="xs" c="dimmed">
                      {formatDate(startsAt)} – {formatDate(Date.parse(endsAt) - 1)}
                    </Text>
                  </Stack>
                  {Date.parse(startsAt) <= Date.now() && <Tag tone="good">{t.now}</Tag>}
                  <Button variant="default" size="xs" onClick={() => attempt(() => mutate(End, { id }), t.ended)}>
                    {t.end}
                  </Button>
                </Group>
              );
            })
          }
        </Loaded>
        <Button variant="default" mr="auto" onClick={() => setNaming(true)}>
          {t.nameStandIn}
        </Button>
      </Stack>
      {isNaming && <NamingDialog onClose={() => setNaming(false)} />}
    </Section>
  );
}

/** The moment at which a day begins or ends, where the user is. */
const hourOf = (day: string, hour: 0 | 24) => new Date(new Date(`${day}T00:00`).setHours(hour)).toISOString();

function NamingDialog({ onClose }: { onClose: () => void }) {
  const today = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  return (
    <FormDialog
      title={t.nameStandIn}
      initial={{ deputy: "", startsAt: today, endsAt: "" }}
      validate={{ deputy: (deputy) => (deputy ? null : t.required) }}
      onSubmit={({ deputy, startsAt, endsAt }) =>
        mutate(Name, { input: { deputy, startsAt: hourOf(startsAt, 0), endsAt: hourOf(endsAt, 24) } })
      }
      onClose={onClose}
    >
      {(form) => (
        <>
          <UserPicker label={t.colleague} by="username" required {...form.getInputProps("deputy")} />
          <Group grow align="flex-start">
            <TextInput type="date" label={t.firstDay} required min={today} {...form.getInputProps("startsAt")} />
            <TextInput
              type="date"
              label={t.lastDay}
              required
              min={form.values.startsAt}
              {...form.getInputProps("endsAt")}
            />
          </Group>
        </>
      )}
    </FormDialog>
  );
}
