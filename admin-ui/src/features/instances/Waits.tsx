// Everything that an instance is waiting for, and why.

import { useNavigate } from "react-router";
import { graphql, mutate } from "@/api";
import type { Steps } from "@/diagram/steps";
import { address } from "@/features/processes/addresses";
import { messages } from "@/language";
import { ActionMenu } from "@/ui/Actions";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Empty } from "@/ui/Empty";
import { TwoLines } from "@/ui/Facts";
import { Rows } from "@/ui/Rows";
import { Tag } from "@/ui/StatusBadge";
import { Time } from "@/ui/Time";
import type { Instance } from "./instance";
import { jobActions } from "./jobActions";
import type { Calls } from "./useCalls";

const kinds = messages({
  TASK: ["A person", "人工处理"],
  JOB: ["A worker", "外部作业"],
  TIMER: ["A time", "定时器"],
  MESSAGE: ["A message", "消息"],
  SIGNAL: ["A signal", "信号"],
  CONDITION: ["A condition", "条件"],
  JOIN: ["Other branches", "其他分支"],
  INCIDENT: ["A repair", "故障处理"],
});

const t = messages({
  step: ["Step", "步骤"],
  kind: ["Waits for", "等待"],
  since: ["Since", "开始时间"],
  due: ["Due", "到期时间"],
  task: ["Open the task", "打开任务"],
  called: ["Open the called instance", "打开被调用的实例"],
  fire: ["Fire now", "立即触发"],
  fireHint: ["The instance goes on as if the time had come.", "实例将继续运行，就像时间已到一样。"],
  reschedule: ["Reschedule", "调整时间"],
  move: ["Move this token", "移动此令牌"],
});

const Fire = graphql(`
  mutation FireTimer($id: ID!) {
    fireTimer(id: $id) {
      id
    }
  }
`);

type Props = { instance: Instance; steps: Steps; calls: Calls; operates: boolean };
type Wait = Instance["waits"]["nodes"][number];

function WaitActions({
  wait,
  name,
  instance,
  operates,
}: Pick<Props, "instance" | "operates"> & { wait: Wait; name: string }) {
  const navigate = useNavigate();
  const { id, kind, instanceId, elementId } = wait;
  const repair = (action: string) => () =>
    navigate(address("/repair", { instance: instanceId, action, at: elementId }));
  const fire = (close: () => void) => (
    <ConfirmDialog
      title={`${t.fire}: ${name}`}
      confirmLabel={t.fire}
      onConfirm={() => mutate(Fire, { id })}
      onClose={close}
    >
      {t.fireHint}
    </ConfirmDialog>
  );
  return (
    <ActionMenu
      subject={name}
      actions={[
        kind === "TASK" && { label: t.task, act: () => navigate(`/tasks/${id}`) },
        instanceId !== instance.id && { label: t.called, act: () => navigate(`/instances/${instanceId}`) },
        operates && kind === "TIMER" && { label: t.fire, dialog: fire },
        operates && kind === "TIMER" && { label: t.reschedule, act: repair("RESCHEDULE_TIMER") },
        ...(operates && kind === "JOB" ? jobActions(id) : []),
        operates && kind !== "TIMER" && { label: t.move, act: repair("MOVE_TOKEN") },
      ]}
    />
  );
}

export function Waits({ instance, steps, calls, operates }: Props) {
  const nameOf = ({ instanceId, elementId }: Wait) => {
    if (instanceId === instance.id) return steps.nameOf(elementId);
    return steps.nameOf(calls.get(instanceId) ?? elementId);
  };
  if (instance.waits.nodes.length === 0) return <Empty title={instance.explanation} />;
  return (
    <Rows
      items={instance.waits.nodes}
      columns={[
        { title: t.step, cell: (wait) => <TwoLines first={nameOf(wait)} second={wait.explanation} /> },
        {
          title: t.kind,
          desktopOnly: true,
          cell: ({ kind }) => <Tag tone={kind === "INCIDENT" ? "bad" : "neutral"}>{kinds[kind]}</Tag>,
        },
        { title: t.since, desktopOnly: true, cell: ({ since }) => <Time at={since} /> },
        { title: t.due, desktopOnly: true, cell: ({ dueAt }) => <Time at={dueAt} /> },
        {
          title: "",
          cell: (wait) => <WaitActions wait={wait} name={nameOf(wait)} instance={instance} operates={operates} />,
        },
      ]}
    />
  );
}
