import { Button, SegmentedControl } from "@mantine/core";
import {
  IconAlertTriangle,
  IconArrowBackUp,
  IconArrowBigUpLines,
  IconBell,
  IconBellRinging,
  IconChecks,
  IconClock,
  IconEye,
  IconFlag,
} from "@tabler/icons-react";
import { ask, graphql, mutate, refreshAll, type ResultOf } from "@/api";
import { joined, requestTitle } from "@/features/requests/naming";
import { Standing } from "@/features/requests/outcomes";
import { Row, Rows } from "@/features/requests/Row";
import { Marker } from "@/features/requests/Steps";
import { messages, translate, type Translated } from "@/language";
import { Empty } from "@/ui/Empty";
import { attempt } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { PagedList } from "@/ui/PagedList";
import { Tag, type Tone } from "@/ui/StatusBadge";
import { Time } from "@/ui/Time";
import { useFilters } from "@/ui/useFilters";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { Unread } from "./UnreadCount";

const MAX_PAGES_MARKED = 50;

const Notifications = graphql(`
  query Notifications($onlyUnread: Boolean, $after: String) {
    notifications(onlyUnread: $onlyUnread, first: 25, after: $after) {
      nodes {
        id
        at
        kind
        read
        taskId
        instanceId
        parameters
        instance {
          title
          number
          status
          ending {
            outcome
          }
          process {
            key
            name
          }
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

const MarkRead = graphql(`
  mutation MarkRead($ids: [ID!]!) {
    markNotificationsRead(input: { ids: $ids }) {
      id
    }
  }
`);

type Notification = ResultOf<typeof Notifications>["notifications"]["nodes"][number];

const t = messages({
  title: ["Notifications", "通知"],
  hint: ["Reminders, returns, copies and results from the last 90 days.", "最近 90 天的提醒、退回、抄送和结果。"],
  unread: ["Unread", "未读"],
  markAll: ["Mark all as read", "全部标为已读"],
  empty: ["Nothing new", "暂无通知"],
  emptyHint: [
    "You will hear here when something happens to your requests or tasks.",
    "你的申请或任务有动态时，会在这里通知你。",
  ],
});

const KINDS: Record<string, [typeof IconBell, Tone, Translated, to?: string]> = {
  "task.reminded": [IconClock, "warning", ["A task is still waiting for you", "有任务仍在等待你处理"]],
  "task.nudged": [IconBellRinging, "warning", ["The requester nudged you", "申请人向你催办"]],
  "task.escalated": [IconArrowBigUpLines, "bad", ["A late task was escalated to you", "一项超时任务已升级给你"]],
  "request.returned": [IconArrowBackUp, "warning", ["A request was returned to you", "申请已退回给你"]],
  "request.copied": [IconEye, "info", ["A request was copied to you", "有申请抄送给你"]],
  "request.ended": [IconFlag, "neutral", ["Your request has ended", "你的申请已结束"]],
  "incident.raised": [
    IconAlertTriangle,
    "bad",
    ["A process is held up by an incident", "有流程因故障而暂停"],
    "/incidents",
  ],
  "problems.found": [IconAlertTriangle, "bad", ["The daily check found problems", "每日检查发现问题"], "/doctor"],
};

async function markAllRead() {
  for (let page = 0; page < MAX_PAGES_MARKED; page++) {
    const ids = (await ask(Unread, {})).notifications.nodes.map(({ id }) => id);
    if (ids.length === 0) break;
    await mutate(MarkRead, { ids }, { quiet: true });
  }
  refreshAll();
}

export default function NotificationsPage() {
  const [{ show }, setFilters] = useFilters("show");
  const list = usePaged(Notifications, { onlyUnread: show === "unread" }, (data) => data.notifications);
  const actions = (
    <>
      <SegmentedControl
        bg="var(--line)"
        value={show}
        onChange={(show) => setFilters({ show })}
        data={[
          { value: "", label: words.all },
          { value: "unread", label: t.unread },
        ]}
      />
      <Button variant="default" leftSection={<IconChecks size={16} />} onClick={() => attempt(markAllRead)}>
        {t.markAll}
      </Button>
    </>
  );
  return (
    <Page title={t.title} description={t.hint} actions={actions}>
      <PagedList list={list} empty={<Empty icon={IconBell} title={t.empty} hint={t.emptyHint} />}>
        {(notifications) => (
          <Rows>
            {notifications.map((notification) => (
              <Item key={notification.id} notification={notification} />
            ))}
          </Rows>
        )}
      </PagedList>
    </Page>
  );
}

function Item({
  notification: { id, at, kind, read, taskId, instanceId, instance, parameters },
}: {
  notification: Notification;
}) {
  const [Icon, tone, title, to] = KINDS[kind] ?? [IconBell, "neutral", [kind, kind]];
  const { symptoms = [] } = parameters as { symptoms?: { title: string }[] };
  return (
    <Row
      to={to ?? (taskId ? `/tasks/${taskId}` : instanceId ? `/requests/${instanceId}` : "/notifications")}
      leading={
        <Marker tone={tone}>
          <Icon size={15} />
        </Marker>
      }
      title={translate(title)}
      detail={joined(instance && requestTitle(instance), instance?.number, ...symptoms.map((symptom) => symptom.title))}
      highlighted={!read}
      tags={
        <>
          {kind === "request.ended" && instance && (
            <Standing status={instance.status} outcome={instance.ending?.outcome} />
          )}
          {!read && <Tag tone="info">{t.unread}</Tag>}
        </>
      }
      time={<Time at={at} />}
      onOpen={() => read || attempt(() => mutate(MarkRead, { ids: [id] }))}
    />
  );
}
