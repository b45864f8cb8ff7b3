import { Stack, Text } from "@mantine/core";
import { IconRobot } from "@tabler/icons-react";
import { type ResultOf, graphql } from "@/api";
import { terms } from "@/features/processes/terms";
import { messages } from "@/language";
import { ActionMenu } from "@/ui/Actions";
import { Empty } from "@/ui/Empty";
import { TwoLines } from "@/ui/Facts";
import { FilterBar, TextFilter } from "@/ui/FilterBar";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Tag } from "@/ui/StatusBadge";
import { Time, formatRelative } from "@/ui/Time";
import { useFilters } from "@/ui/useFilters";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { InstanceHeading, InstanceName } from "./heading";
import { jobActions } from "./jobActions";

const t = messages({
  title: ["Jobs", "作业"],
  description: [
    "Work that instances have handed to your own programs, or to an HTTP step.",
    "实例交给外部程序或 HTTP 步骤处理的工作。",
  ],
  topic: ["Topic", "主题"],
  created: ["Created", "创建时间"],
  waiting: ["Waiting", "等待领取"],
  held: [(worker: string) => `With ${worker}`, (worker: string) => `${worker} 处理中`],
  retries: [(when: string) => `Retries ${when}`, (when: string) => `${when}重试`],
  failures: [
    (count: number, why: string) => `Failed ${count}×: ${why}`,
    (count: number, why: string) => `已失败 ${count} 次：${why}`,
  ],
  none: ["No open jobs", "没有未完成的作业"],
  noneHint: [
    "A service task makes one, and a worker with an API key takes it by its topic.",
    "服务任务会创建作业，工作程序凭 API 密钥按主题领取。",
  ],
});

const Jobs = graphql(
  `
    query Jobs($topic: String, $after: String) {
      jobs(filter: { topic: $topic }, first: 25, after: $after) {
        nodes {
          id
          topic
          request
          createdAt
          worker
          leasedUntil
          retryAt
          failures
          lastFailure
          instanceId
          instance {
            ...InstanceHeading
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [InstanceHeading],
);

const isAhead = (at: string | null): at is string => at !== null && Date.parse(at) > Date.now();

function Progress({ job }: { job: ResultOf<typeof Jobs>["jobs"]["nodes"][number] }) {
  const { worker, leasedUntil, retryAt, failures, lastFailure } = job;
  return (
    <Stack gap={2} align="start">
      {worker && isAhead(leasedUntil) ? (
        <Tag tone="info">{t.held(worker)}</Tag>
      ) : isAhead(retryAt) ? (
        <Tag tone="warning">{t.retries(formatRelative(retryAt))}</Tag>
      ) : (
        <Tag>{t.waiting}</Tag>
      )}
      {lastFailure && (
        <Text size="xs" c="dimmed" lineClamp={3} maw={320} style={{ overflowWrap: "anywhere" }}>
          {t.failures(failures, lastFailure)}
        </Text>
      )}
    </Stack>
  );
}

export default function JobsPage() {
  const [{ topic }, setFilters] = useFilters("topic");
  const list = usePaged(Jobs, { topic: topic || null }, (data) => data.jobs);
  return (
    <Page title={t.title} description={t.description}>
      <FilterBar>
        <TextFilter label={t.topic} value={topic} onChange={(topic) => setFilters({ topic })} />
      </FilterBar>
      <PagedTable
        list={list}
        to={({ instanceId }) => `/instances/${instanceId}`}
        empty={<Empty icon={IconRobot} title={t.none} hint={t.noneHint} />}
        columns={[
          { title: t.topic, cell: (job) => <TwoLines first={job.topic} second={job.request} /> },
          {
            title: terms.instance,
            desktopOnly: true,
            cell: ({ instance }) => instance && <InstanceName instance={instance} />,
          },
          { title: t.created, desktopOnly: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
          { title: words.status, cell: (job) => <Progress job={job} /> },
          { title: "", cell: (job) => <ActionMenu subject={job.topic} actions={jobActions(job.id)} /> },
        ]}
      />
    </Page>
  );
}
