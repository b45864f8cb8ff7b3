// Who gets a task, a copy or the right to start.

import { graphql, useData } from "@/api";
import { messages } from "@/language";
import { UsersPicker } from "@/ui/UserPicker";
import { formFields } from "../draft/variables";
import { useWorkbench } from "../draft/workbench";
import type { Element } from "../model/bpmn";
import { type Name, people, setPeople } from "../model/settings";
import { assign, type Assignment, assignmentOf, purposeOf } from "../model/tasks";
import { CodeBox } from "./CodeBox";
import { type Bound, Choice, Tags, useEdit } from "./controls";

const MANAGER_LEVELS = [1, 2, 3, 4, 5];

const RoleNames = graphql(`
  query RoleNames {
    roleNames
  }
`);

export const t = messages({
  users: ["People", "人员"],
  roles: ["Roles", "角色"],
  pickRole: ["Pick or type a role", "选择或输入角色"],
  goesTo: ["Goes to", "处理人"],
  people: ["Chosen people or roles", "指定人员或角色"],
  manager: ["A manager", "主管"],
  requester: ["The requester", "发起人本人"],
  field: ["Someone named in the form", "表单中选择的人员"],
  script: ["Whoever a script says", "由脚本决定"],
  anyOne: [
    "Any one of them can decide. To ask several, use a vote.",
    "其中任意一人即可处理。需要多人同意时请使用会签。",
  ],
  level: ["Which manager", "主管层级"],
  levelName: [
    (level: number) => (level === 1 ? "Direct manager" : `Manager ${level} levels up`),
    (level: number) => (level === 1 ? "直属主管" : `第 ${level} 级主管`),
  ],
  whose: ["Manager of", "谁的主管"],
  noManager: ["Where there is none, the administrators get the task.", "没有主管时，任务会交给管理员。"],
  whichField: ["Field", "字段"],
  code: ["Script that gives a username", "返回用户名的脚本"],
});

export const ofPeople = (element: Element, name: Name): Bound<string[]> => ({
  value: people(element, name),
  onChange: (names) => setPeople(element, name, names),
});

export function PeopleBoxes({ users, roles }: Record<"users" | "roles", Bound<string[]>>) {
  const known = useData(RoleNames, {}).data?.roleNames;
  return (
    <>
      <UsersPicker by="username" label={t.users} value={users.value} onChange={useEdit(users.onChange)} />
      <Tags label={t.roles} placeholder={t.pickRole} suggestions={known} {...roles} />
    </>
  );
}

export function AssignmentBoxes({ task }: { task: Element }) {
  const pickers = formFields(useWorkbench()).filter((field) => field.isPerson);
  const assignment = assignmentOf(task);
  const change = (changed: object) => assign(task, { ...assignment, ...changed });
  const fresh: Assignment[] = [
    { to: "people", users: [], roles: [] },
    { to: "manager", level: 1, of: "" },
    { to: "requester" },
    ...(pickers.length > 0 || assignment.to === "field" ? [{ to: "field" as const, path: pickers[0]?.path }] : []),
    { to: "script", code: "initiator.manager" },
  ];
  return (
    <>
      <Choice
        label={t.goesTo}
        description={assignment.to === "people" && purposeOf(task) === "approval" ? t.anyOne : undefined}
        value={assignment.to}
        options={fresh.map(({ to }) => [to, t[to]])}
        onChange={(chosen) =>
          assign(
            task,
            fresh.find(({ to }) => to === chosen)!,
          )
        }
      />
      {assignment.to === "people" && (
        <PeopleBoxes
          users={{ value: assignment.users, onChange: (users) => change({ users }) }}
          roles={{ value: assignment.roles, onChange: (roles) => change({ roles }) }}
        />
      )}
      {assignment.to === "manager" && (
        <Choice
          label={t.level}
          description={t.noManager}
          value={String(assignment.level)}
          options={MANAGER_LEVELS.map((level) => [String(level), t.levelName(level)])}
          onChange={(level) => change({ level: Number(level) })}
        />
      )}
      {assignment.to === "manager" && (pickers.length > 0 || assignment.of) && (
        <Choice
          label={t.whose}
          value={assignment.of}
          options={[["", t.requester], ...pickers.map(({ path, label }): [string, string] => [`\${${path}}`, label])]}
          onChange={(of) => change({ of })}
        />
      )}
      {assignment.to === "field" && (
        <Choice
          label={t.whichField}
          value={assignment.path}
          options={pickers.map(({ path, label }) => [path, label])}
          onChange={(path) => change({ path })}
        />
      )}
      {assignment.to === "script" && (
        <CodeBox label={t.code} value={assignment.code} onChange={(code) => change({ code })} />
      )}
    </>
  );
}
