import { Alert } from "@mantine/core";
import { IconInfoCircle } from "@tabler/icons-react";
import { useData } from "@/api";
import { History, wordsOf, type Entry } from "@/features/requests/history";
import { holdersOf } from "@/features/requests/naming";
import { useViewer } from "@/session/viewer";
import { nameOf } from "@/ui/Person";
import { formatDateTime } from "@/ui/Time";
import { t } from "./messages";
import type { Task } from "./task";

/** Says what is unusual about a task: why it came, or why nothing can be done with it. */
export function Notice({ task }: { task: Task }) {
  const viewer = useViewer();
  const history = useData(History, { id: task.instance.rootId }).data?.instance?.history.nodes ?? [];
  const [title, entry] = explain(task, viewer.id, history) ?? [];
  if (!title) return null;
  return (
    <Alert role="status" icon={<IconInfoCircle />} title={title} styles={{ message: { whiteSpace: "pre-wrap" } }}>
      {entry && wordsOf(entry)}
    </Alert>
  );
}

function explain(task: Task, viewerId: string, history: Entry[]): [string, Entry?] | undefined {
  if (task.status !== "OPEN") {
    return [task.completedBy ? t.closedBy(nameOf(task.completedBy), formatDateTime(task.closedAt!)) : t.closed];
  }
  if (task.instance.status === "SUSPENDED") return [t.suspended];
  if (!task.actions.includes("COMPLETE")) return [t.heldBy(holdersOf(task))];
  if (task.handedOnBy) {
    const asked = history.findLast(
      ({ kind, user }) =>
        (kind === "TASK_DELEGATED" || kind === "SIGNER_ADDED") && user?.username === task.assignee?.username,
    );
    return [(task.forOpinion ? t.askedForOpinion : t.askedToSign)(nameOf(task.handedOnBy)), asked];
  }
  const last = history.findLast(({ kind, detail, elementId }) =>
    kind === "TASK_RETURNED" ? detail === task.elementId : kind === "TASK_COMPLETED" && elementId === task.elementId,
  );
  if (last?.kind === "TASK_RETURNED") return [t.returnedBy(nameOf(last.actor)), last];
  if (task.foundNobody) return [t.foundNobody];
  if (task.assignee && task.assignee.id !== viewerId) return [t.standingIn(nameOf(task.assignee))];
}
