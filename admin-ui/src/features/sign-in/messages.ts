import { messages } from "@/language";

export const t = messages({
  promise: ["Every request ends well, or says why not.", "每个申请都有结果，或有交代。"],
  pitch: ["Requests, approvals and the processes behind them, in one place.", "申请、审批及其背后的流程，尽在一处。"],
  signIn: ["Sign in", "登录"],
  tenant: ["Tenant", "租户"],
  tenantHint: [
    "Your organisation's short name. The platform's operator leaves it empty.",
    "所在组织的简称。平台运营者请留空。",
  ],
  username: ["Username", "用户名"],
  password: ["Password", "密码"],
  wrong: ["The tenant, username or password is wrong.", "租户、用户名或密码不正确。"],
});
