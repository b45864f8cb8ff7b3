// The actions of a repair: what each is called, which settings it has, and how the API takes it.

import type { graphql } from "@/api";
import { type Assignment, variablesOf } from "@/features/instances/assignments";
import { messages } from "@/language";

export const repairNames = messages({
  MOVE_TOKEN: ["Move a token", "移动令牌"],
  ADD_TOKEN: ["Add a token", "添加令牌"],
  CANCEL_TOKEN: ["Cancel a token", "取消令牌"],
  EDIT_VARIABLES: ["Edit variables", "修改变量"],
  RETRY_INCIDENT: ["Retry incidents", "重试故障"],
  SKIP_INCIDENT: ["Skip incidents", "跳过故障"],
  RESCHEDULE_TIMER: ["Reschedule a timer", "调整定时器"],
  SUSPEND: ["Suspend", "暂停"],
  RESUME: ["Resume", "恢复"],
  CANCEL: ["Cancel the instance", "取消实例"],
  RESTART: ["Restart an ended instance", "重新开始已结束的实例"],
});

export type RepairAction = Record<"at" | "to" | "due" | "outcome" | "script", string> & {
  type: keyof typeof repairNames;
  set: Assignment[];
  unset: string[];
};
type Setting = Exclude<keyof RepairAction, "type">;

export const SETTINGS: Record<RepairAction["type"], { required: Setting[]; optional: Setting[] }> = {
  MOVE_TOKEN: { required: ["at", "to"], optional: [] },
  ADD_TOKEN: { required: ["at"], optional: [] },
  CANCEL_TOKEN: { required: ["at"], optional: [] },
  EDIT_VARIABLES: { required: [], optional: ["at", "set", "script", "unset"] },
  RETRY_INCIDENT: { required: [], optional: ["at"] },
  SKIP_INCIDENT: { required: [], optional: ["at", "outcome"] },
  RESCHEDULE_TIMER: { required: ["at", "due"], optional: [] },
  SUSPEND: { required: [], optional: [] },
  RESUME: { required: [], optional: [] },
  CANCEL: { required: [], optional: [] },
  RESTART: { required: ["at"], optional: [] },
};

export const newAction = (type: RepairAction["type"], at = ""): RepairAction => ({
  type,
  at,
  to: "",
  due: "",
  outcome: "",
  script: "",
  set: [],
  unset: [],
});

export const isComplete = (action: RepairAction) => SETTINGS[action.type].required.every((setting) => action[setting]);

/** Throws if a variable's value cannot be read. */
export function actionInput(action: RepairAction): ReturnType<typeof graphql.scalar<"RepairActionInput">> {
  const { type } = action;
  if (type === "MOVE_TOKEN") return { type, from: action.at, to: action.to };
  const given = [...SETTINGS[type].required, ...SETTINGS[type].optional].filter(
    (setting) => action[setting].length > 0,
  );
  return {
    type,
    ...Object.fromEntries(
      given.map((setting) => [setting, setting === "set" ? variablesOf(action.set) : action[setting]]),
    ),
  };
}
