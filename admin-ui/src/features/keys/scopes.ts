// What an API key can be allowed to do.

import { permissionHints, permissionNames } from "@/features/organisation/permissions";
import { messages } from "@/language";

export const scopeNames = {
  ...permissionNames,
  ...messages({
    WORK: ["Work jobs", "处理作业"],
    ACT_FOR_USERS: ["Act for users", "代表用户操作"],
    ADMINISTER: ["Administer", "管理"],
  }),
};

export const scopeHints = {
  ...permissionHints,
  ...messages({
    START: ["Start instances.", "发起实例。"],
    WORK: ["Lease and answer jobs, as a worker.", "作为工作程序领取并完成作业。"],
    ACT_FOR_USERS: ["Do what a named user may, on record as both.", "以指定用户的权限操作，记录中会同时注明双方。"],
    ADMINISTER: ["Manage users, roles and settings.", "管理用户、角色和设置。"],
  }),
};

export type Scope = keyof typeof scopeNames;
export const SCOPES = Object.keys(scopeNames) as Scope[];
