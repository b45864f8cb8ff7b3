// Who did what to a request, and who is next.

import { Anchor } from "@mantine/core";
import { IconAlertTriangle, IconClock, IconFlag, IconSettingsAutomation } from "@tabler/icons-react";
import { useState } from "react";
import { graphql, useData, type ResultOf } from "@/api";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { Loaded } from "@/ui/Loaded";
import { Initials, nameOf } from "@/ui/Person";
import { Tag } from "@/ui/StatusBadge";
import { formatDateTime } from "@/ui/Time";
import { Due } from "./Due";
import { History, tell, wordsOf } from "./history";
import { t } from "./messages";
import { holdersOf, joined, stepName } from "./naming";
import { describeOutcome, Standing } from "./outcomes";
import { Marker, MARKER_SIZE, Step, Steps } from "./Steps";

const Ahead = graphql(`
  query RequestAhead($id: ID!) {
    instance(id: $id) {
      status
      ending {
        at
        outcome
      }
      waits(first: 50) {
        nodes {
          kind
          name
        }
      }
      tasks(status: OPEN, first: 100) {
        nodes {
          id
          name
          elementId
          dueAt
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
  }
`);

export function Timeline({ instanceId }: { instanceId: string }) {
  const ahead = useData(Ahead, { id: instanceId });
  return (
    <Loaded result={ahead}>
      {({ instance }) => (
        <Steps>
          <Past id={instanceId} />
          {instance && <Next request={instance} />}
        </Steps>
      )}
    </Loaded>
  );
}

function Past({ id, after }: { id: string; after?: string | null }) {
  const { data, error, refresh } = useData(History, { id, after });
  const [showsMore, setShowsMore] = useState(false);
  if (!data?.instance)
    return (
      error && (
        <li>
          <ErrorAlert error={error} onRetry={refresh} />
        </li>
      )
    );
  const { history } = data.instance;
  const names = new Map(history.nodes.map((entry) => [entry.elementId, entry.elementName]));
  const more = (
    <Anchor component="button" size="sm" onClick={() => setShowsMore(true)}>
      {t.showMore}
    </Anchor>
  );
  return (
    <>
      {history.nodes.map((entry, at) => {
        const told = tell(entry, data.instance!, names);
        if (!told) return null;
        const person = entry.kind === "TASK_SKIPPED" ? entry.user : entry.actor;
        return (
          <Step
            key={at}
            marker={
              person ? (
                <Initials user={person} size={MARKER_SIZE} />
              ) : (
                <Marker tone="neutral">
                  <IconSettingsAutomation size={15} />
                </Marker>
              )
            }
            title={`${nameOf(person)} ${entry.onBehalfOf ? t.onBehalfOf(nameOf(entry.onBehalfOf)) : ""}`}
            tag={told.tone ? <Tag tone={told.tone}>{told.text}</Tag> : told.text}
            detail={joined(
              entry.elementName,
              formatDateTime(entry.at),
              told.tone && (entry.round ?? 1) > 1 && t.round(entry.round!),
            )}
            quote={wordsOf(entry)}
          />
        );
      })}
      {history.pageInfo.hasNextPage &&
        (showsMore ? (
          <Past id={id} after={history.pageInfo.endCursor} />
        ) : (
          <Step marker={<Marker tone="neutral">…</Marker>} title={more} />
        ))}
    </>
  );
}

function Next({
  request: { status, ending, tasks, waits },
}: {
  request: NonNullable<ResultOf<typeof Ahead>["instance"]>;
}) {
  if (ending) {
    const tone = ending.outcome ? describeOutcome(ending.outcome).tone : "neutral";
    const marker = (
      <Marker tone={tone}>
        <IconFlag size={15} />
      </Marker>
    );
    return (
      <Step
        marker={marker}
        title={t.ended}
        tag={<Standing status={status} outcome={ending.outcome} />}
        detail={formatDateTime(ending.at)}
      />
    );
  }
  const clock = (
    <Marker tone="info">
      <IconClock size={15} />
    </Marker>
  );
  const isStalled = waits.nodes.some(({ kind }) => kind === "INCIDENT");
  return (
    <>
      {tasks.nodes.map((task) => (
        <Step
          key={task.id}
          marker={clock}
          title={stepName(task)}
          tag={<Due at={task.dueAt} />}
          detail={t.waitingFor(holdersOf(task) || t.administrators)}
        />
      ))}
      {isStalled && (
        <Step
          marker={
            <Marker tone="bad">
              <IconAlertTriangle size={15} />
            </Marker>
          }
          title={t.stalled}
        />
      )}
      {!isStalled && tasks.nodes.length === 0 && (
        <Step marker={clock} title={t.automatic} detail={joined(...waits.nodes.map(({ name }) => name))} />
      )}
    </>
  );
}
