import type { ReactNode } from "react";
import { translate, type Translated } from "@/language";
import classes from "./ui.module.css";

export type Tone = "good" | "bad" | "warning" | "info" | "neutral";

export function Tag({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className={classes.tag} data-tone={tone}>
      {children}
    </span>
  );
}

const STATUSES = {
  RUNNING: ["info", ["In progress", "进行中"]],
  SUSPENDED: ["warning", ["Suspended", "已暂停"]],
  COMPLETED: ["good", ["Completed", "已完成"]],
  TERMINATED: ["bad", ["Terminated", "已终止"]],
  CANCELLED: ["neutral", ["Cancelled", "已取消"]],
  OPEN: ["info", ["Open", "待处理"]],
  RETURNED: ["warning", ["Returned", "已退回"]],
} satisfies Record<string, [Tone, Translated]>;

export type Status = keyof typeof STATUSES;

export const statusName = (status: Status) => translate(STATUSES[status][1]);

/** The status of an instance or a task. */
export function StatusBadge({ status }: { status: Status }) {
  return <Tag tone={STATUSES[status][0]}>{statusName(status)}</Tag>;
}
