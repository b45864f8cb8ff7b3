// Why an instance is blocked, and what is worth noting about one that is not.

import { messages } from "@/language";

export const blockReasons = messages({
  ENDED: ["Has already ended", "已经结束"],
  ALREADY_MIGRATED: ["Is on the new version already", "已在新版本上"],
  OTHER_VERSION: ["Runs another version", "使用的是其他版本"],
  UNMAPPED: ["Waits at a step that the new version lacks", "停留在新版本中不存在的步骤"],
  KIND_CHANGED: ["Waits at a step that has changed its kind", "停留的步骤类型已改变"],
  OUTCOME_GONE: ["Has an answer that the new version does not offer", "已有的处理结果在新版本中不存在"],
  CROSSES_LOOP: ["Would enter or leave one item of a loop", "会进入或离开循环中的某一项"],
  NOTHING_LEFT: ["Would be left with nothing to do", "将没有任何可继续的步骤"],
  PAST_NEW_STEP: ["Is already past a new step", "已越过新增步骤"],
  WOULD_REPEAT: ["Would repeat something that has left Stepwell", "会重复已对外执行的操作"],
  RUNS_TWICE: ["Would run steps twice", "会将步骤执行两次"],
  SCRIPT_FAILED: ["A script or an expression failed", "脚本或表达式出错"],
  CANNOT_FINISH: ["Could never finish from there", "此后将无法结束"],
  UNPROVEN: ["Could not be proven to finish", "无法证明能够结束"],
  NO_SUCH_ELEMENT: ["Its version has no such step", "其版本中没有该步骤"],
  NOTHING_THERE: ["Has nothing there to act on", "该处没有可操作的对象"],
  REFUSED: ["Its state does not allow this", "当前状态不允许此操作"],
});

export const noteKinds = messages({
  SKIPS_NEW_STEP: ["Skips a new step", "跳过新增步骤"],
  SENT_THROUGH: ["Goes back to a new step", "退回到新增步骤"],
  REPEATS: ["May pass a step again", "可能再次经过"],
  MOVED: ["Leaves", "离开"],
  CANCELLED: ["Work is cancelled", "工作被取消"],
  STARTED: ["Starts", "启动"],
  COUNTED_AS_DONE: ["Counts as done", "视为已完成"],
  ARMED: ["Begins to listen for", "开始监听"],
  DISARMED: ["No longer listens for", "不再监听"],
  TIMER_KEPT: ["Keeps its old times", "保留原期限"],
  TIMER_RESET: ["Gets new times", "重新计算期限"],
  ASSIGNMENT_KEPT: ["Keeps its old people", "保留原处理人"],
  REASSIGNED: ["Is assigned anew", "重新分配"],
  OFFERED_ANEW: ["Is offered anew under a four-eyes rule", "因四眼原则重新派发"],
  HANDOVER_DROPPED: ["Drops a delegate or an added signer", "取消进行中的委派或加签"],
  RETURN_LOST: ["Can no longer be returned to", "无法再退回到"],
  ONTO_RETIRED_VERSION: ["Moves to a retired version", "迁移到已停用的版本"],
  VARIABLE_DROPPED: ["Loses a local variable", "丢失一个局部变量"],
  NOT_COMPENSATED: ["Can no longer compensate", "无法再补偿"],
  FORCED: ["Is forced past the check", "强制跳过检查"],
  RAISES_INCIDENT: ["Is held by a new incident", "因新故障而停留"],
  ENDS: ["Ends", "结束"],
});
