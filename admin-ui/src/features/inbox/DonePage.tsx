import { Group } from "@mantine/core";
import { IconChecks } from "@tabler/icons-react";
import { NoMatch, ProcessFilter } from "@/features/requests/ListFilters";
import { requestTitle } from "@/features/requests/naming";
import { Standing } from "@/features/requests/outcomes";
import { Row, Rows } from "@/features/requests/Row";
import { Empty } from "@/ui/Empty";
import { Page } from "@/ui/Page";
import { PagedList } from "@/ui/PagedList";
import { Initials } from "@/ui/Person";
import { SearchBox } from "@/ui/SearchBox";
import { Time } from "@/ui/Time";
import { useFilters } from "@/ui/useFilters";
import { usePaged } from "@/ui/usePaged";
import { t } from "./messages";
import { detailOf, Tasks } from "./tasks";

export default function DonePage() {
  const [{ search, process }, setFilters] = useFilters("search", "process");
  const list = usePaged(
    Tasks,
    { filter: { done: true, search: search || null, process: process || null } },
    (data) => data.tasks,
  );
  return (
    <Page title={t.done} description={t.doneHint}>
      <Group gap="xs">
        <SearchBox placeholder={t.search} value={search} onChange={(search) => setFilters({ search })} />
        <ProcessFilter value={process} onChange={(process) => setFilters({ process })} />
      </Group>
      <PagedList
        list={list}
        empty={
          search || process ? (
            <NoMatch list={list} />
          ) : (
            <Empty icon={IconChecks} title={t.nothingDone} hint={t.nothingDoneHint} />
          )
        }
      >
        {(tasks) => (
          <Rows>
            {tasks.map((task) => (
              <Row
                key={task.id}
                to={`/tasks/${task.id}`}
                leading={<Initials user={task.instance.initiator} size={34} />}
                title={requestTitle(task.instance)}
                detail={detailOf(task)}
                tags={<Standing status={task.status} outcome={task.outcome} />}
                time={<Time at={task.closedAt} />}
              />
            ))}
          </Rows>
        )}
      </PagedList>
    </Page>
  );
}
