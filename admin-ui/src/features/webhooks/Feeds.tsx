// The tenant's event feeds, which other systems read at their own pace.

import { Modal, Stack, Text, TextInput } from "@mantine/core";
import { IconPlus, IconRss } from "@tabler/icons-react";
import { graphql, mutate, useData } from "@/api";
import { messages } from "@/language";
import { ActionMenu, DialogButton } from "@/ui/Actions";
import { deletion } from "@/ui/deletion";
import { Empty } from "@/ui/Empty";
import { Copyable, Tags, TwoLines, Verbatim } from "@/ui/Facts";
import { FormDialog } from "@/ui/FormDialog";
import { Loaded } from "@/ui/Loaded";
import { PagedTable } from "@/ui/PagedTable";
import { Section } from "@/ui/Section";
import { formatDate } from "@/ui/Time";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { EventChoice, eventWords } from "./EventChoice";

const t = messages({
  title: ["Feeds", "事件流"],
  feed: ["Feed", "事件流"],
  add: ["New feed", "新建事件流"],
  since: [(day: string) => `Since ${day}`, (day: string) => `始于 ${day}`],
  read: ["How to read it", "如何读取"],
  readHint: [
    "Send this with an API key that may view every process. Give each answer's cursor as the next “after”.",
    "请使用可查看所有流程的 API 密钥发送以下查询，并把每次返回的 cursor 作为下一次的 after。",
  ],
  oldest: ["Its oldest events", "最早的事件"],
  deleteHint: ["Its events go with it, and whatever reads it will fail.", "其中的事件将一并删除，读取它的程序会失败。"],
  none: ["Let another system fetch events in order", "让其他系统按顺序拉取事件"],
  noneHint: [
    "A feed keeps the events that you choose for 30 days. It suits a system behind a firewall.",
    "事件流会将所选事件保留 30 天，适合位于防火墙之后的系统。",
  ],
});

const List = graphql(`
  query EventFeeds($after: String) {
    eventFeeds(first: 25, after: $after) {
      nodes {
        id
        description
        events
        processes
        variables
        createdAt
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const Oldest = graphql(`
  query OldestFeedEvents($id: ID!) {
    eventFeed(id: $id) {
      read(first: 5) {
        nodes
      }
    }
  }
`);
const Create = graphql(`
  mutation CreateEventFeed($input: CreateEventFeedInput!) {
    createEventFeed(input: $input) {
      id
    }
  }
`);
const Delete = graphql(`
  mutation DeleteEventFeed($id: ID!) {
    deleteEventFeed(id: $id)
  }
`);

const readingOf = (id: string) => `query ($after: String) {
  eventFeed(id: "${id}") {
    read(after: $after, waitSeconds: 25) { nodes cursor hasMore }
  }
}`;

function FeedDialog({ onClose }: { onClose: () => void }) {
  const none: string[] = [];
  return (
    <FormDialog
      title={t.add}
      submitLabel={words.create}
      size="lg"
      initial={{ description: "", events: none, processes: none, variables: none }}
      onClose={onClose}
      onSubmit={({ processes, ...rest }) =>
        mutate(Create, { input: { ...rest, processes: processes.length > 0 ? processes : null } })
      }
    >
      {(form) => (
        <>
          <TextInput label={eventWords.description} data-autofocus {...form.getInputProps("description")} />
          <EventChoice field={form.getInputProps} />
        </>
      )}
    </FormDialog>
  );
}

function Reading({ id, onClose }: { id: string; onClose: () => void }) {
  const oldest = useData(Oldest, { id });
  return (
    <Modal opened size="lg" title={t.read} onClose={onClose}>
      <Stack gap="xs">
        <Text size="sm">{t.readHint}</Text>
        <Verbatim value={readingOf(id)} />
        <Text size="sm" fw={500}>
          {t.oldest}
        </Text>
        <Loaded result={oldest}>{({ eventFeed }) => <Verbatim value={eventFeed?.read.nodes} />}</Loaded>
      </Stack>
    </Modal>
  );
}

export function Feeds() {
  const list = usePaged(List, {}, (data) => data.eventFeeds, "feedsAfter");
  const add = (
    <DialogButton size="xs" leftSection={<IconPlus size={14} />} dialog={(close) => <FeedDialog onClose={close} />}>
      {t.add}
    </DialogButton>
  );
  return (
    <Section title={t.title} actions={add}>
      <PagedTable
        list={list}
        empty={<Empty icon={IconRss} title={t.none} hint={t.noneHint} />}
        columns={[
          {
            title: words.name,
            cell: (feed) => (
              <TwoLines first={feed.description || t.feed} second={t.since(formatDate(feed.createdAt))} />
            ),
          },
          { title: "ID", desktopOnly: true, cell: ({ id }) => <Copyable text={id} /> },
          { title: eventWords.events, cell: ({ events }) => <Tags of={events} /> },
          {
            title: eventWords.processes,
            desktopOnly: true,
            cell: ({ processes }) => <Tags of={processes} otherwise={words.all} />,
          },
          {
            title: eventWords.variables,
            desktopOnly: true,
            cell: ({ variables }) => <Tags of={variables} otherwise={words.none} />,
          },
          {
            title: "",
            cell: ({ id, description }) => (
              <ActionMenu
                subject={description || t.feed}
                actions={[
                  { label: t.read, dialog: (close) => <Reading id={id} onClose={close} /> },
                  deletion(description || t.feed, t.deleteHint, () => mutate(Delete, { id })),
                ]}
              />
            ),
          },
        ]}
      />
    </Section>
  );
}
