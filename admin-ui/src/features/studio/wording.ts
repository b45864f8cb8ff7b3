// What the studio calls elements, and how it sums up their settings in a line.

import { describeOutcome } from "@/features/requests/outcomes";
import { messages, translate, type Translated } from "@/language";
import type { Names } from "./model/blockEdits";
import { type Element, type Flow, is } from "./model/bpmn";
import { fromRhai, type Operator, type Test } from "./model/conditions";
import type { Field, FieldKind } from "./model/fields";
import { setting } from "./model/settings";
import { purposeOf } from "./model/tasks";

export const names: Names = messages({
  approval: ["Approval", "审批"],
  vote: ["Vote", "会签"],
  fill: ["Fill in", "办理"],
  copy: ["Copy", "抄送"],
  decision: ["Decision", "决策"],
  wait: ["Wait", "等待"],
  http: ["HTTP call", "HTTP 调用"],
  mail: ["Email", "邮件"],
  conditions: ["Condition branches", "条件分支"],
  parallel: ["Parallel branches", "并行分支"],
  rejected: ["Rejected", "已拒绝"],
  otherwise: ["Otherwise", "其他情况"],
});

const KINDS: Record<string, Translated> = {
  Process: ["Process", "流程"],
  Participant: ["Pool", "泳池"],
  Lane: ["Lane", "泳道"],
  StartEvent: ["Start", "开始"],
  EndEvent: ["End", "结束"],
  BoundaryEvent: ["Boundary event", "边界事件"],
  IntermediateCatchEvent: ["Wait", "等待"],
  IntermediateThrowEvent: ["Event", "事件"],
  ScriptTask: ["Script", "脚本"],
  ServiceTask: ["Job for a worker", "工作器任务"],
  SendTask: ["Job for a worker", "工作器任务"],
  BusinessRuleTask: ["Decision", "决策"],
  ReceiveTask: ["Wait for a message", "等待消息"],
  CallActivity: ["Call of a process", "调用流程"],
  SubProcess: ["Subprocess", "子流程"],
  Transaction: ["Transaction", "事务"],
  ExclusiveGateway: ["Exclusive gateway", "排他网关"],
  ParallelGateway: ["Parallel gateway", "并行网关"],
  InclusiveGateway: ["Inclusive gateway", "包容网关"],
  EventBasedGateway: ["Event-based gateway", "事件网关"],
  SequenceFlow: ["Flow", "连线"],
  TextAnnotation: ["Note", "注释"],
  Task: ["Task", "任务"],
  ManualTask: ["Manual task", "手工任务"],
};

export function builtInOf(element: Element) {
  const type = is(element, "ServiceTask", "SendTask") && setting(element, "stepwell:type");
  return type === "http" || type === "mail" ? type : undefined;
}

export function kindOf(element: Element): string {
  const own = is(element, "UserTask") ? purposeOf(element) : builtInOf(element);
  return own ? names[own] : translate(KINDS[element.$descriptor.ns.localName] ?? ["Drawing", "图形"]);
}

/** Its name, or else its kind. */
export const titleOf = (element: Element) => element.name?.trim() || kindOf(element);

/** The same, but a flow with no name is known by its ends. */
export function longTitleOf(element: Element) {
  const { sourceRef, targetRef } = element as Partial<Flow>;
  return sourceRef && targetRef && !element.name ? `${titleOf(sourceRef)} → ${titleOf(targetRef)}` : titleOf(element);
}

export const outcomeName = (outcome: string) => describeOutcome(outcome).command;

const OPERATOR_NAMES: Record<Operator, Translated> = {
  "==": ["is", "等于"],
  "!=": ["is not", "不等于"],
  ">": ["is more than", "大于"],
  ">=": ["is at least", "大于等于"],
  "<": ["is less than", "小于"],
  "<=": ["is at most", "小于等于"],
  contains: ["contains", "包含"],
  lacks: ["does not contain", "不包含"],
};

const DATE_OPERATOR_NAMES: Partial<Record<Operator, Translated>> = {
  ">": ["is after", "晚于"],
  ">=": ["is on or after", "不早于"],
  "<": ["is before", "早于"],
  "<=": ["is on or before", "不晚于"],
};

export const operatorName = (operator: Operator, kind: FieldKind) =>
  translate((kind === "date" && DATE_OPERATOR_NAMES[operator]) || OPERATOR_NAMES[operator]);

export const truthOptions = [
  { value: "true", label: translate(["ticked", "已勾选"]) },
  { value: "false", label: translate(["not ticked", "未勾选"]) },
];

/** A picked condition in words, and any other as its code. */
export function conditionInWords(code: string, fields: Field[]): string {
  const picked = fromRhai(code, fields);
  const inWords = ({ path, operator, value }: Test) => {
    const { label, kind, options } = fields.find((field) => field.path === path)!;
    const shown =
      (kind === "boolean" ? truthOptions : options)?.find((option) => option.value === value)?.label ?? value;
    return `${label} ${operatorName(operator, kind)} ${shown}`;
  };
  return (
    picked?.tests.map(inWords).join(translate(picked.joiner === "&&" ? [" and ", " 且 "] : [" or ", " 或 "])) ?? code
  );
}
