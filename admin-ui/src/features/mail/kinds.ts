import { LANGUAGE_NAMES, messages } from "@/language";

export const mailLanguages = { EN: LANGUAGE_NAMES.en, ZH: LANGUAGE_NAMES.zh };

export const mailKinds = messages({
  NEW_TASK: ["New task", "新任务"],
  REMINDER: ["Reminder", "提醒"],
  NUDGE: ["Nudge", "催办"],
  ESCALATION: ["Escalation", "任务升级"],
  RETURN: ["Returned request", "申请被退回"],
  COPY: ["Copy", "抄送"],
  RESULT: ["Result of a request", "申请结果"],
  INCIDENT: ["Incident", "故障"],
  INVITATION: ["Invitation", "邀请"],
  PASSWORD_RESET: ["Password reset", "重置密码"],
  STEP: ["Mail step", "邮件步骤"],
  TEST: ["Test", "测试"],
});
