import { Group } from "@mantine/core";
import { IconPlus, IconWebhook } from "@tabler/icons-react";
import { graphql } from "@/api";
import { formatCount } from "@/features/processes/terms";
import { messages } from "@/language";
import { DialogButton } from "@/ui/Actions";
import { Empty } from "@/ui/Empty";
import { Tags, TwoLines } from "@/ui/Facts";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Section } from "@/ui/Section";
import { Tag } from "@/ui/StatusBadge";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { eventWords } from "./EventChoice";
import { Feeds } from "./Feeds";
import { InboundDialog, InboundFields, describeAction, inboundWords } from "./InboundDialog";
import { OutboundDialog, OutboundFields, outboundWords } from "./OutboundDialog";
import { Enabled, hookWords, useIssuedSecret } from "./signing";

const t = messages({
  description: ["Signed messages between Stepwell and your other systems.", "Stepwell 与其他系统之间的签名消息。"],
  out: ["Outgoing", "发出"],
  in: ["Incoming", "接收"],
  failed: [(count: string) => `${count} failed`, (count: string) => `${count} 个失败`],
  pending: [(count: string) => `${count} pending`, (count: string) => `${count} 个待投递`],
  noneOut: ["Tell another system when something happens", "在事件发生时通知其他系统"],
  noneOutHint: [
    "Stepwell posts the events that you choose to a URL, and retries for about three days.",
    "Stepwell 会把所选事件发送到指定 URL，失败时会在约三天内重试。",
  ],
  noneIn: ["Let another system start a process", "让其他系统发起流程"],
  noneInHint: [
    "It gets a URL at which signed requests start a process, or send a message to one.",
    "对方向专用 URL 发送签名请求，即可发起流程或向流程发送消息。",
  ],
});

const Outbound = graphql(
  `
    query Webhooks($after: String) {
      webhooks(first: 25, after: $after) {
        nodes {
          ...OutboundFields
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [OutboundFields],
);
const Inbound = graphql(
  `
    query InboundWebhooks($after: String) {
      inboundWebhooks(first: 25, after: $after) {
        nodes {
          ...InboundFields
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [InboundFields],
);

export default function WebhooksPage() {
  const outbound = usePaged(Outbound, {}, (data) => data.webhooks);
  const inbound = usePaged(Inbound, {}, (data) => data.inboundWebhooks, "incomingAfter");
  const [showSecret, secretDialog] = useIssuedSecret();
  const adding = (label: string, Dialog: typeof OutboundDialog | typeof InboundDialog) => (
    <DialogButton
      size="xs"
      leftSection={<IconPlus size={14} />}
      dialog={(close) => <Dialog onCreated={showSecret} onClose={close} />}
    >
      {label}
    </DialogButton>
  );
  return (
    <Page title={hookWords.title} description={t.description}>
      <Section title={t.out} actions={adding(outboundWords.add, OutboundDialog)}>
        <PagedTable
          list={outbound}
          to={({ id }) => `/webhooks/out/${id}`}
          empty={<Empty icon={IconWebhook} title={t.noneOut} hint={t.noneOutHint} />}
          columns={[
            {
              title: words.name,
              cell: ({ url, description }) => <TwoLines first={description || url} second={description && url} />,
            },
            { title: eventWords.events, desktopOnly: true, cell: ({ events }) => <Tags of={events} /> },
            {
              title: words.status,
              align: "right",
              cell: ({ enabled, failedCount, pendingCount }) => (
                <Group gap={4} justify="end">
                  {failedCount > 0 && <Tag tone="bad">{t.failed(formatCount(failedCount))}</Tag>}
                  {pendingCount > 0 && <Tag tone="info">{t.pending(formatCount(pendingCount))}</Tag>}
                  <Enabled enabled={enabled} />
                </Group>
              ),
            },
          ]}
        />
      </Section>
      <Section title={t.in} actions={adding(inboundWords.add, InboundDialog)}>
        <PagedTable
          list={inbound}
          to={({ id }) => `/webhooks/in/${id}`}
          empty={<Empty icon={IconWebhook} title={t.noneIn} hint={t.noneInHint} />}
          columns={[
            { title: words.name, cell: ({ name, url }) => <TwoLines first={name} second={url} /> },
            { title: inboundWords.action, desktopOnly: true, cell: describeAction },
            { title: words.status, align: "right", cell: ({ enabled }) => <Enabled enabled={enabled} /> },
          ]}
        />
      </Section>
      <Feeds />
      {secretDialog}
    </Page>
  );
}
