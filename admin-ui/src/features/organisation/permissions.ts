// The names and meanings of permissions, which roles and API keys share.

import { messages } from "@/language";

export const permissionNames = messages({
  START: ["Start", "发起"],
  VIEW: ["View", "查看"],
  OPERATE: ["Operate", "运维"],
  MIGRATE: ["Migrate", "迁移"],
  DESIGN: ["Design", "设计"],
});

export const permissionHints = messages({
  START: [
    "Start requests. Once a role has this, the process is no longer open to everyone.",
    "发起申请。一旦有角色获得此权限，该流程就不再对所有人开放。",
  ],
  VIEW: ["Read every instance, with its variables and history.", "查看所有实例及其变量和历史。"],
  OPERATE: [
    "View, and deal with tasks, incidents, timers and variables.",
    "查看实例，并处理任务、故障、定时器和变量。",
  ],
  MIGRATE: ["View, and move instances to another version.", "查看实例，并将其迁移到其他版本。"],
  DESIGN: ["Read, rehearse and deploy the model.", "查看、演练和部署模型。"],
});

export const PERMISSIONS = Object.keys(permissionNames) as (keyof typeof permissionNames)[];
