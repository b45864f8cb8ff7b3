import { Button, Checkbox, Group, Kbd, NativeSelect, Text } from "@mantine/core";
import { IconCheck, IconInbox, IconPlus } from "@tabler/icons-react";
import { lazy, Suspense, useRef, useState } from "react";
import { Link } from "react-router";
import { Due } from "@/features/requests/Due";
import { FILTER_WIDTH, NoMatch, ProcessFilter } from "@/features/requests/ListFilters";
import { requestTitle } from "@/features/requests/naming";
import { Row, Rows } from "@/features/requests/Row";
import { useViewer } from "@/session/viewer";
import { Empty } from "@/ui/Empty";
import { Page } from "@/ui/Page";
import { PagedList } from "@/ui/PagedList";
import { Initials, nameOf } from "@/ui/Person";
import { SearchBox } from "@/ui/SearchBox";
import { Tag } from "@/ui/StatusBadge";
import { Time } from "@/ui/Time";
import { useFilters } from "@/ui/useFilters";
import { usePaged } from "@/ui/usePaged";
import { t } from "./messages";
import { detailOf, Tasks, type ListedTask } from "./tasks";
import { useListKeys } from "./useListKeys";

const BulkApproval = lazy(() => import("./BulkApproval"));

const DUE_CHOICES = [
  { value: "", label: t.anyTime },
  { value: "overdue", label: t.overdue },
  { value: "today", label: t.today },
  { value: "week", label: t.week },
];
const KEYS = [
  ["↑ ↓", t.keyMove],
  ["Enter", t.keyOpen],
  ["X", t.keySelect],
  ["A", t.keyApprove],
  ["/", t.keySearch],
];

function dueFilter(due: string) {
  const midnightIn = (days: number) => new Date(new Date().setHours(24 * days, 0, 0, 0)).toISOString();
  if (due === "today" || due === "week") return { dueBefore: midnightIn(due === "today" ? 1 : 8) };
  return due === "overdue" ? { overdue: true } : {};
}

const isApprovable = (task: ListedTask) => task.approvingOutcome !== null && !task.forOpinion;

export default function InboxPage() {
  const [filters, setFilters] = useFilters("search", "process", "due");
  const filter = {
    inbox: true,
    search: filters.search || null,
    process: filters.process || null,
    ...dueFilter(filters.due),
  };
  const list = usePaged(Tasks, { filter }, (data) => data.tasks);
  const [ticked, setTicked] = useState<string[]>([]);
  const [approving, setApproving] = useState<ListedTask[]>();
  const approvable = list.nodes?.filter(isApprovable) ?? [];
  const selected = approvable.filter(({ id }) => ticked.includes(id));
  const approve = () => selected.length > 0 && setApproving(selected);
  const toggle = (id: string) =>
    setTicked(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]);

  const search = useRef<HTMLInputElement>(null);
  const rows = useListKeys({ a: approve, "/": () => search.current?.focus() });
  const isFiltered = Object.values(filters).some(Boolean);
  const start = (
    <Button component={Link} to="/start" leftSection={<IconPlus size={16} />} visibleFrom="md">
      {t.newRequest}
    </Button>
  );

  return (
    <Page title={t.inbox} description={t.inboxHint} actions={start}>
      <Group gap="xs">
        <SearchBox
          ref={search}
          placeholder={t.search}
          value={filters.search}
          onChange={(search) => setFilters({ search })}
        />
        <ProcessFilter value={filters.process} onChange={(process) => setFilters({ process })} />
        <NativeSelect
          aria-label={t.due}
          data={DUE_CHOICES}
          value={filters.due}
          onChange={(event) => setFilters({ due: event.target.value })}
          {...FILTER_WIDTH}
        />
      </Group>
      <PagedList
        list={list}
        empty={isFiltered ? <NoMatch list={list} /> : <Empty icon={IconInbox} title={t.empty} hint={t.emptyHint} />}
      >
        {(tasks) => (
          <div ref={rows}>
            {approvable.length > 0 && (
              <Group
                justify="space-between"
                px="md"
                h={48}
                pos="sticky"
                top={0}
                bg="var(--surface)"
                style={{ zIndex: 2, borderBottom: "1px solid var(--line)" }}
              >
                <Checkbox
                  label={selected.length > 0 ? t.selected(selected.length) : t.selectAll}
                  checked={selected.length === approvable.length}
                  indeterminate={selected.length > 0 && selected.length < approvable.length}
                  onChange={() => setTicked(selected.length > 0 ? [] : approvable.map(({ id }) => id))}
                />
                {selected.length > 0 && (
                  <Button size="xs" leftSection={<IconCheck size={16} />} onClick={approve}>
                    {t.approve}
                  </Button>
                )}
              </Group>
            )}
            <Rows>
              {tasks.map((task) => (
                <TaskRow
                  key={task.id}
                  task={task}
                  isSelected={selected.includes(task)}
                  onToggle={approvable.length > 0 ? () => toggle(task.id) : undefined}
                />
              ))}
            </Rows>
          </div>
        )}
      </PagedList>
      {!!list.nodes?.length && (
        <Group gap="lg" justify="center" visibleFrom="md">
          {KEYS.map(([key, does]) => (
            <Text key={key} size="xs" c="dimmed">
              <Kbd size="xs">{key}</Kbd> {does}
            </Text>
          ))}
        </Group>
      )}
      <Suspense>{approving && <BulkApproval tasks={approving} onClose={() => setApproving(undefined)} />}</Suspense>
    </Page>
  );
}

function TaskRow({ task, isSelected, onToggle }: { task: ListedTask; isSelected: boolean; onToggle?: () => void }) {
  const viewer = useViewer();
  const title = requestTitle(task.instance);
  return (
    <Row
      to={`/tasks/${task.id}`}
      title={title}
      detail={detailOf(task)}
      highlighted={isSelected}
      leading={
        <>
          {onToggle && (
            <Checkbox
              aria-label={t.select(title)}
              checked={isSelected}
              onChange={onToggle}
              disabled={!isApprovable(task)}
              style={{ zIndex: 1, visibility: isApprovable(task) ? undefined : "hidden" }}
            />
          )}
          <Initials user={task.instance.initiator} size={34} />
        </>
      }
      tags={
        <>
          {task.forOpinion && <Tag tone="info">{t.opinion}</Tag>}
          {!task.assignee && <Tag>{t.shared}</Tag>}
          {task.assignee && task.assignee.id !== viewer.id && (
            <Tag tone="info">{t.standingIn(nameOf(task.assignee))}</Tag>
          )}
          <Due at={task.dueAt} />
        </>
      }
      time={<Time at={task.createdAt} />}
    />
  );
}
