import type { ReactNode } from "react";
import { type ResultOf, graphql } from "@/api";
import { terms } from "@/features/processes/terms";
import { messages } from "@/language";
import { PagedTable } from "@/ui/PagedTable";
import { Person } from "@/ui/Person";
import { StatusBadge, Tag } from "@/ui/StatusBadge";
import { Time } from "@/ui/Time";
import type { Paged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { InstanceHeading, InstanceName } from "./heading";

export const t = messages({
  initiator: ["Started by", "发起人"],
  incident: ["Incident", "故障"],
  quarantined: ["In quarantine", "已隔离"],
});

export const InstanceRow = graphql(
  `
    fragment InstanceRow on Instance {
      ...InstanceHeading
      status
      quarantined
      startedAt
      initiator {
        id
        username
        name
      }
      firstWaits: waits(first: 20) {
        nodes {
          kind
        }
      }
    }
  `,
  [InstanceHeading],
);
type InstanceRow = ResultOf<typeof InstanceRow>;

export function InstanceState({ instance: { status, quarantined, firstWaits } }: { instance: InstanceRow }) {
  if (quarantined) return <Tag tone="bad">{t.quarantined}</Tag>;
  const isHeldUp = status === "RUNNING" && firstWaits.nodes.some(({ kind }) => kind === "INCIDENT");
  return isHeldUp ? <Tag tone="bad">{t.incident}</Tag> : <StatusBadge status={status} />;
}

export function InstanceTable({ list, empty }: { list: Paged<InstanceRow>; empty: ReactNode }) {
  return (
    <PagedTable
      list={list}
      empty={empty}
      to={({ id }) => `/instances/${id}`}
      columns={[
        { title: terms.instance, cell: (instance) => <InstanceName instance={instance} /> },
        {
          title: t.initiator,
          desktopOnly: true,
          cell: ({ initiator }) => (initiator ? <Person user={initiator} /> : words.system),
        },
        { title: terms.started, desktopOnly: true, cell: ({ startedAt }) => <Time at={startedAt} /> },
        { title: words.status, cell: (instance) => <InstanceState instance={instance} /> },
      ]}
    />
  );
}
