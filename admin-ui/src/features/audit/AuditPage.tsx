import { Box, Button, Chip, Text } from "@mantine/core";
import { IconDownload, IconListDetails } from "@tabler/icons-react";
import { type ResultOf, download, graphql, useData } from "@/api";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { Empty } from "@/ui/Empty";
import { TwoLines } from "@/ui/Facts";
import { DayFilter, FilterBar, TextFilter, startOfDay } from "@/ui/FilterBar";
import { attempt } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { nameOf } from "@/ui/Person";
import { Tag } from "@/ui/StatusBadge";
import { TextLink } from "@/ui/TextLink";
import { formatDateTime } from "@/ui/Time";
import { useFilters } from "@/ui/useFilters";
import { usePaged } from "@/ui/usePaged";
import { UserPicker } from "@/ui/UserPicker";
import { describeAction } from "./actions";

const t = messages({
  title: ["Audit log", "审计日志"],
  description: [
    "Every administrative act, newest first. Everyday work is in each instance's history.",
    "所有管理操作，最新的在前。日常工作记录在各实例的历史中。",
  ],
  export: ["Export CSV", "导出 CSV"],
  action: ["Action", "操作"],
  actionExample: ["user, or user.created", "user 或 user.created"],
  subject: ["Subject", "对象"],
  actor: ["Who", "操作人"],
  detail: ["Details", "详情"],
  since: ["From", "开始日期"],
  until: ["Until", "结束日期"],
  forced: ["Forced", "强制执行"],
  onlyForced: ["Only forced", "仅强制执行"],
  server: ["The server", "系统"],
  key: [(name: string) => `API key “${name}”`, (name: string) => `API 密钥“${name}”`],
  none: ["No entry matches", "没有符合条件的记录"],
  noneHint: ["Widen the dates, or clear a filter.", "请扩大日期范围，或清除筛选条件。"],
});

const Audit = graphql(`
  query Audit($filter: AuditFilter, $after: String) {
    auditLog(filter: $filter, first: 25, after: $after) {
      nodes {
        id
        at
        action
        subject
        detail
        forced
        actor {
          id
          username
          name
        }
        apiKey {
          id
          name
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const AuditedUser = graphql(`
  query AuditedUser($id: ID!) {
    user(id: $id) {
      id
      username
      name
    }
  }
`);

type Entry = ResultOf<typeof Audit>["auditLog"]["nodes"][number];

/** Entries name people by id, so that a name can be erased. */
function Subject({ entry: { action, subject, detail } }: { entry: Entry }) {
  const [noun] = action.split(".");
  const isUser = !useViewer().isOperator && noun === "user";
  const user = useData(AuditedUser, { id: subject }, { pause: !isUser }).data?.user;
  if (noun === "instance") return <TextLink to={`/instances/${subject}`}>{subject}</TextLink>;
  if (isUser && user) return nameOf(user);
  const { name } = (detail ?? {}) as { name?: unknown };
  return typeof name === "string" && /^-?\d+$/.test(subject) ? `${name} (${subject})` : subject;
}

function Detail({ detail }: { detail: unknown }) {
  const parts = Object.entries(detail ?? {}).filter(([, value]) => value !== null);
  const text = parts
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join(" · ");
  return (
    <Text size="xs" c="dimmed" lineClamp={3} title={text} maw={520} style={{ overflowWrap: "anywhere" }}>
      {text}
    </Text>
  );
}

const whoDid = ({ actor, apiKey }: Entry) =>
  [actor && nameOf(actor), apiKey && t.key(apiKey.name)].filter(Boolean).join(" · ") || t.server;

export default function AuditPage() {
  const { isOperator } = useViewer();
  const [filters, setFilters] = useFilters("action", "subject", "actor", "since", "until", "forced");
  const filter = {
    action: filters.action || undefined,
    subject: filters.subject || undefined,
    actorId: filters.actor || undefined,
    since: startOfDay(filters.since),
    before: startOfDay(filters.until, 1),
    forced: filters.forced ? true : undefined,
  };
  const list = usePaged(Audit, { filter }, (data) => data.auditLog);
  const query = new URLSearchParams(
    Object.entries(filter).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
  );
  const exporting = (
    <Button
      variant="default"
      leftSection={<IconDownload size={16} />}
      onClick={() => void attempt(() => download(`/audit.csv?${query}`, "audit.csv"))}
    >
      {t.export}
    </Button>
  );
  return (
    <Page title={t.title} description={t.description} actions={exporting}>
      <FilterBar>
        <TextFilter
          label={t.action}
          placeholder={t.actionExample}
          value={filters.action}
          onChange={(action) => setFilters({ action })}
        />
        <TextFilter label={t.subject} value={filters.subject} onChange={(subject) => setFilters({ subject })} />
        {!isOperator && (
          <Box flex="1 1 150px">
            <UserPicker
              label={t.actor}
              value={filters.actor || null}
              onChange={(actor) => setFilters({ actor: actor ?? "" })}
            />
          </Box>
        )}
        <DayFilter label={t.since} value={filters.since} onChange={(since) => setFilters({ since })} />
        <DayFilter label={t.until} value={filters.until} onChange={(until) => setFilters({ until })} />
        <Chip mb={4} checked={!!filters.forced} onChange={(forced) => setFilters({ forced: forced ? "yes" : "" })}>
          {t.onlyForced}
        </Chip>
      </FilterBar>
      <PagedTable
        list={list}
        empty={<Empty icon={IconListDetails} title={t.none} hint={t.noneHint} />}
        columns={[
          {
            title: t.action,
            cell: (entry) => (
              <TwoLines
                first={
                  <>
                    {describeAction(entry.action)} {entry.forced && <Tag tone="warning">{t.forced}</Tag>}
                  </>
                }
                second={
                  <>
                    {entry.action} · <Subject entry={entry} />
                  </>
                }
              />
            ),
          },
          { title: t.detail, cell: ({ detail }) => <Detail detail={detail} />, desktopOnly: true },
          {
            title: t.actor,
            align: "right",
            cell: (entry) => <TwoLines first={whoDid(entry)} second={formatDateTime(entry.at)} />,
          },
        ]}
      />
    </Page>
  );
}
