// The icon, the colour and the one line that a step's card has.

import {
  IconArrowsSplit,
  IconBolt,
  IconClock,
  IconCode,
  IconFlag,
  IconForms,
  IconGitFork,
  IconMail,
  IconPencil,
  IconSend,
  IconTable,
  IconUserCheck,
  IconUsersGroup,
  IconWorld,
} from "@tabler/icons-react";
import { messages } from "@/language";
import type { Workbench } from "../draft/workbench";
import type { StepKind } from "../model/blockEdits";
import { type Element, expressionOf, is } from "../model/bpmn";
import { type Field, fieldsOf } from "../model/fields";
import { attribute, people, setting, texts } from "../model/settings";
import { assignmentOf, formIdOf, purposeOf } from "../model/tasks";
import { t as assignments } from "../panel/People";
import { timeInWords } from "../panel/TimeBox";
import { builtInOf } from "../wording";

const t = messages({
  comma: [", ", "、"],
  role: [(role: string) => `${role} (role)`, (role: string) => `${role}（角色）`],
  noFields: ["Add the fields that people fill in", "添加需要填写的字段"],
  nobody: ["Choose who", "请选择人员"],
  unset: ["Set it up", "请完成设置"],
  all: ["All of", "全部同意"],
  any: ["First answer of", "以最先处理者为准"],
  some: [(needed: string) => `${needed} of`, (needed: string) => `需 ${needed} 同意`],
});

export const LOOKS = {
  start: { icon: IconForms, colour: "well" },
  approval: { icon: IconUserCheck, colour: "orange" },
  vote: { icon: IconUsersGroup, colour: "grape" },
  fill: { icon: IconPencil, colour: "blue" },
  copy: { icon: IconSend, colour: "cyan" },
  conditions: { icon: IconArrowsSplit, colour: "green" },
  parallel: { icon: IconGitFork, colour: "indigo" },
  decision: { icon: IconTable, colour: "gray" },
  wait: { icon: IconClock, colour: "gray" },
  http: { icon: IconWorld, colour: "gray" },
  mail: { icon: IconMail, colour: "gray" },
  script: { icon: IconCode, colour: "gray" },
  other: { icon: IconBolt, colour: "gray" },
  end: { icon: IconFlag, colour: "gray" },
} satisfies Record<StepKind, unknown> & Record<string, unknown>;

export function lookOf(node: Element) {
  if (is(node, "UserTask")) return LOOKS[purposeOf(node)];
  if (is(node, "StartEvent")) return LOOKS.start;
  if (is(node, "BusinessRuleTask")) return LOOKS.decision;
  if (is(node, "IntermediateCatchEvent")) return LOOKS.wait;
  return LOOKS[builtInOf(node) ?? (is(node, "ScriptTask") ? "script" : "other")];
}

type NameFor = (username: string) => string;

const listed = (users: string[], roles: string[]) => [...users, ...roles.map(t.role)].join(t.comma);

/** The usernames that a step's card lists. */
export function usersOn(node: Element): string[] {
  if (!is(node, "UserTask")) return [];
  if (purposeOf(node) === "copy") return people(node, "stepwell:copyUsers");
  const assignment = assignmentOf(node);
  return assignment.to === "people" ? assignment.users : [];
}

function assigned(task: Element, fields: Field[], nameFor: NameFor): string {
  const assignment = assignmentOf(task);
  switch (assignment.to) {
    case "people":
      return listed(assignment.users.map(nameFor), assignment.roles);
    case "manager":
      return assignments.levelName(assignment.level);
    case "field":
      return fields.find(({ path }) => path === assignment.path)?.label ?? assignment.path;
    default:
      return assignments[assignment.to];
  }
}

function aboutTask(task: Element, fields: Field[], nameFor: NameFor): string {
  const purpose = purposeOf(task);
  if (purpose === "copy") return listed(usersOn(task).map(nameFor), people(task, "stepwell:copyGroups"));
  const [who, vote] = [assigned(task, fields, nameFor), setting(task, "stepwell:vote") || "all"];
  return who && purpose === "vote" ? `${vote === "all" || vote === "any" ? t[vote] : t.some(vote)}: ${who}` : who;
}

/** What is set, or else what is still to do. */
export function summaryOf(node: Element, bench: Workbench, fields: Field[], nameFor: NameFor) {
  const either = (text: string, toDo: string) => ({ text: text || toDo, isToDo: !text });
  const definition = node.eventDefinitions?.[0];
  if (is(node, "UserTask")) return either(aboutTask(node, fields, nameFor), t.nobody);
  if (is(node, "StartEvent") && !definition) {
    const own = fieldsOf(bench.form(formIdOf(node))).filter((field) => !field.isColumn);
    return either(own.map(({ label }) => label).join(t.comma), t.noFields);
  }
  if (is(node, "BusinessRuleTask"))
    return either(setting(node, "camunda:decisionRef") || setting(node, "camunda:topic"), t.unset);
  if (builtInOf(node) === "http") return either(setting(node, "stepwell:url"), t.unset);
  if (builtInOf(node) === "mail")
    return either(setting(node, "stepwell:subject") && texts(node, "stepwell:to").join(t.comma), t.unset);
  const time = definition ? timeInWords(expressionOf(definition, "timeDuration")) : "";
  return {
    text: time || attribute(node, "script") || attribute(node, "calledElement") || setting(node, "camunda:topic"),
    isToDo: false,
  };
}
