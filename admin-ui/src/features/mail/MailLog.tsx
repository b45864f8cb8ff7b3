// The mail that was sent, is waiting, or could not be sent.

import { Modal, Stack, Text } from "@mantine/core";
import { IconMail } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { type ResultOf, graphql, mutate } from "@/api";
import { messages } from "@/language";
import { ActionMenu } from "@/ui/Actions";
import { choicesOf, oneOf } from "@/ui/choices";
import { Empty } from "@/ui/Empty";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { TwoLines } from "@/ui/Facts";
import { FilterBar, SelectFilter } from "@/ui/FilterBar";
import { attempt } from "@/ui/notify";
import { PagedTable } from "@/ui/PagedTable";
import { Tag } from "@/ui/StatusBadge";
import { Time } from "@/ui/Time";
import { useFilters } from "@/ui/useFilters";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { mailKinds } from "./kinds";
import { MailView } from "./MailView";

const statuses = messages({
  QUEUED: ["Waiting", "等待发送"],
  SENT: ["Sent", "已发送"],
  FAILED: ["Failed", "发送失败"],
  LOGGED: ["Only logged", "仅记录"],
  DROPPED: ["No longer needed", "已无需发送"],
});

const t = messages({
  mail: ["Mail", "邮件"],
  kind: ["Kind", "类型"],
  created: ["Written", "生成时间"],
  read: ["Read", "查看"],
  instance: ["Open the instance", "打开实例"],
  queued: ["Queued to be sent again.", "已排队等待重新发送。"],
  none: ["No mail here", "没有邮件"],
  noneHint: ["Users get mail once they have an email address.", "用户填写邮箱后才会收到邮件。"],
});

const TONES = { QUEUED: "info", SENT: "good", FAILED: "bad", LOGGED: "neutral", DROPPED: "neutral" } as const;

const Log = graphql(`
  query MailLog($status: MailStatus, $after: String) {
    mailLog(status: $status, first: 25, after: $after) {
      nodes {
        id
        kind
        status
        to
        subject
        text
        html
        instanceId
        createdAt
        error
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const Retry = graphql(`
  mutation RetryMail($id: ID!) {
    retryMail(input: { id: $id }) {
      id
    }
  }
`);

function MailActions({ mail }: { mail: ResultOf<typeof Log>["mailLog"]["nodes"][number] }) {
  const navigate = useNavigate();
  const read = (close: () => void) => (
    <Modal opened size="xl" title={mail.to.join(", ")} onClose={close}>
      <Stack>
        <ErrorAlert error={mail.error} />
        <MailView {...mail} />
      </Stack>
    </Modal>
  );
  return (
    <ActionMenu
      subject={mail.subject}
      actions={[
        { label: t.read, dialog: read },
        !!mail.instanceId && { label: t.instance, act: () => navigate(`/instances/${mail.instanceId}`) },
        mail.status === "FAILED" && {
          label: words.retry,
          act: () => attempt(() => mutate(Retry, { id: mail.id }), t.queued),
        },
      ]}
    />
  );
}

export function MailLog() {
  const [{ status }, setFilters] = useFilters("status");
  const list = usePaged(Log, { status: oneOf(statuses, status) }, (data) => data.mailLog);
  return (
    <Stack>
      <FilterBar>
        <SelectFilter
          label={words.status}
          data={choicesOf(statuses)}
          value={status}
          onChange={(status) => setFilters({ status })}
        />
      </FilterBar>
      <PagedTable
        list={list}
        empty={<Empty icon={IconMail} title={t.none} hint={t.noneHint} />}
        columns={[
          { title: t.mail, cell: ({ subject, to }) => <TwoLines first={subject} second={to.join(", ")} /> },
          { title: t.kind, desktopOnly: true, cell: ({ kind }) => mailKinds[kind] },
          { title: t.created, desktopOnly: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
          {
            title: words.status,
            cell: ({ status, error }) => (
              <>
                <Tag tone={TONES[status]}>{statuses[status]}</Tag>
                {error && (
                  <Text size="xs" c="dimmed" lineClamp={2} maw={240} visibleFrom="sm">
                    {error}
                  </Text>
                )}
              </>
            ),
          },
          { title: "", cell: (mail) => <MailActions mail={mail} /> },
        ]}
      />
    </Stack>
  );
}
