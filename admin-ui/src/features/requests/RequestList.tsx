import { Group, NativeSelect } from "@mantine/core";
import type { ReactNode } from "react";
import { graphql } from "@/api";
import { PagedList } from "@/ui/PagedList";
import { Initials, nameOf } from "@/ui/Person";
import { SearchBox } from "@/ui/SearchBox";
import { statusName } from "@/ui/StatusBadge";
import { Time } from "@/ui/Time";
import { useFilters } from "@/ui/useFilters";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { FILTER_WIDTH, NoMatch, ProcessFilter } from "./ListFilters";
import { t } from "./messages";
import { holdersOf, joined, processName, requestTitle } from "./naming";
import { Standing } from "./outcomes";
import { Row, Rows } from "./Row";

const STATUSES = ["RUNNING", "COMPLETED", "CANCELLED", "TERMINATED", "SUSPENDED"] as const;

const Requests = graphql(`
  query Requests($filter: InstanceFilter, $after: String) {
    instances(filter: $filter, first: 25, after: $after) {
      nodes {
        id
        title
        number
        status
        startedAt
        process {
          key
          name
        }
        initiator {
          username
          name
        }
        ending {
          outcome
        }
        tasks(status: OPEN, first: 3) {
          nodes {
            assignee {
              username
              name
            }
            candidateUsers {
              username
              name
            }
            candidateRoles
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

export function RequestList({ whose, empty }: { whose: "mine" | "copied"; empty: ReactNode }) {
  const [filters, setFilters] = useFilters("search", "process", "status");
  const status = STATUSES.find((status) => status === filters.status);
  const filter = { [whose]: true, search: filters.search || null, process: filters.process || null, status };
  const list = usePaged(Requests, { filter }, (data) => data.instances);
  const statuses = [
    { value: "", label: t.anyStatus },
    ...STATUSES.map((value) => ({ value, label: statusName(value) })),
  ];

  return (
    <>
      <Group gap="xs">
        <SearchBox placeholder={t.search} value={filters.search} onChange={(search) => setFilters({ search })} />
        <ProcessFilter value={filters.process} onChange={(process) => setFilters({ process })} />
        <NativeSelect
          aria-label={words.status}
          data={statuses}
          value={filters.status}
          onChange={(event) => setFilters({ status: event.target.value })}
          {...FILTER_WIDTH}
        />
      </Group>
      <PagedList list={list} empty={Object.values(filters).some(Boolean) ? <NoMatch list={list} /> : empty}>
        {(requests) => (
          <Rows>
            {requests.map((request) => {
              const holders = [...new Set(request.tasks.nodes.map(holdersOf))].join(", ");
              return (
                <Row
                  key={request.id}
                  to={`/requests/${request.id}`}
                  leading={whose === "copied" && <Initials user={request.initiator} size={34} />}
                  title={requestTitle(request)}
                  detail={joined(
                    whose === "copied" && nameOf(request.initiator),
                    request.title && processName(request.process),
                    request.number,
                    holders && t.waitingFor(holders),
                  )}
                  tags={<Standing status={request.status} outcome={request.ending?.outcome} />}
                  time={<Time at={request.startedAt} />}
                />
              );
            })}
          </Rows>
        )}
      </PagedList>
    </>
  );
}
