// What people call a request, a task, and those whom it waits for.

import { locale, translate } from "@/language";
import { nameOf, type Named } from "@/ui/Person";

const MAX_NAMES_LISTED = 5;
const alternatives = new Intl.ListFormat(locale, { type: "disjunction" });

export const processName = (process: { key: string; name: string | null }) => process.name || process.key;

export function requestTitle(request: { title: string | null; process: { key: string; name: string | null } }) {
  return request.title || processName(request.process);
}

export const stepName = (step: { name: string | null; elementId: string }) => step.name || step.elementId;

export const roleName = (role: string) => translate([`anyone in ${role}`, `“${role}”角色成员`]);

export function shortened(names: string[]) {
  const others = names.length - MAX_NAMES_LISTED;
  return others > 1
    ? [...names.slice(0, MAX_NAMES_LISTED), translate([`${others} others`, `其他 ${others} 人`])]
    : names;
}

export function holdersOf(task: { assignee: Named | null; candidateUsers: Named[]; candidateRoles: string[] }) {
  if (task.assignee) return nameOf(task.assignee);
  return alternatives.format(shortened([...task.candidateUsers.map(nameOf), ...task.candidateRoles.map(roleName)]));
}

export const joined = (...parts: unknown[]) => parts.filter(Boolean).join(" · ");
