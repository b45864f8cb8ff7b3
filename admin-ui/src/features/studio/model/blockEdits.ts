// What the step list does to a process. Each edit rewires flows and leaves all else in the file as it is.

import { allSteps, type Branch, type Fork, readBlocks, Obstacle, type Single, type Slot } from "./blocks";
import { layOutBlocks } from "./blockLayout";
import { collaborationOf, create, type Element, type Flow, flowsOf, freshId, is, setExpression } from "./bpmn";
import { realId, set, setTexts, texts } from "./settings";
import { APPROVED, assign, REJECTED, setOutcomes } from "./tasks";

export type StepKind =
  "approval" | "vote" | "fill" | "copy" | "decision" | "wait" | "http" | "mail" | "conditions" | "parallel";

/** What new elements are called, in the designer's language. */
export type Names = Record<StepKind | "rejected" | "otherwise", string>;

function add(process: Element, type: string, word: string, properties: object = {}): Element {
  const element = create(`bpmn:${type}`, { id: freshId(word), ...properties }, process);
  (process.flowElements ??= []).push(element);
  return element;
}

const connect = (sourceRef: Element, targetRef: Element, name?: string) =>
  add(sourceRef.$parent!, "SequenceFlow", "flow", { sourceRef, targetRef, name }) as Flow;

/** A parallel or inclusive gateway would wait for each of several flows, of which only one is taken. */
function leadTo(flows: Flow[], target: Element) {
  const needsMerge = flows.length > 1 && is(target, "ParallelGateway", "InclusiveGateway");
  const meeting = needsMerge ? add(target.$parent!, "ExclusiveGateway", "merge") : target;
  for (const flow of flows) flow.targetRef = meeting;
  if (needsMerge) connect(meeting, target);
}

function addDecision(task: Element, onward: Flow, { isBesideOthers }: Slot, names: Names) {
  const end = add(task.$parent!, "EndEvent", "rejected", { name: names.rejected });
  set(end, "stepwell:outcome", REJECTED);
  if (isBesideOthers) end.eventDefinitions = [create("bpmn:TerminateEventDefinition", {}, end)];
  set(onward, "stepwell:outcome", APPROVED);
  set(connect(task, end), "stepwell:outcome", REJECTED);
  setOutcomes(task, [APPROVED, REJECTED]);
}

const TYPES: Record<StepKind, string> = {
  approval: "UserTask",
  vote: "UserTask",
  fill: "UserTask",
  copy: "UserTask",
  decision: "BusinessRuleTask",
  wait: "IntermediateCatchEvent",
  http: "ServiceTask",
  mail: "SendTask",
  conditions: "ExclusiveGateway",
  parallel: "ParallelGateway",
};

export function addStep(slot: Slot, kind: StepKind, names: Names): Element {
  const next = slot.flows[0]!.targetRef;
  const process = next.$parent!;
  const isFork = kind === "conditions" || kind === "parallel";
  const node = add(process, TYPES[kind], kind, { name: isFork ? undefined : names[kind] });
  const last = isFork ? add(process, TYPES[kind], "join") : node;
  leadTo(slot.flows, node);
  const onward = connect(last, next);
  if (isFork) {
    connect(node, last);
    const second = connect(node, last, kind === "conditions" ? names.otherwise : undefined);
    if (kind === "conditions") node.default = second;
  }
  if (kind === "approval" || kind === "vote") addDecision(node, onward, slot, names);
  if (kind === "approval") assign(node, { to: "manager", level: 1, of: "" });
  if (kind === "fill") assign(node, { to: "requester" });
  if (kind === "vote") set(node, "stepwell:vote", "all");
  if (kind === "copy") set(node, "stepwell:copyOnly", true);
  if (kind === "http" || kind === "mail") set(node, "stepwell:type", kind);
  if (kind === "mail") setTexts(node, "stepwell:to", ["${initiator}"]);
  if (kind === "wait") {
    node.eventDefinitions = [create("bpmn:TimerEventDefinition", {}, node)];
    setExpression(node.eventDefinitions[0]!, "timeDuration", "P1D", false);
  }
  return node;
}

export function addBranch(fork: Fork): Flow {
  const meeting = fork.join ?? fork.onward[0]?.targetRef;
  if (meeting && is(meeting, "ParallelGateway", "InclusiveGateway") && !fork.join) {
    const merge = add(meeting.$parent!, "ExclusiveGateway", "merge");
    leadTo(fork.onward, merge);
    connect(merge, meeting);
    return connect(fork.node, merge);
  }
  return connect(fork.node, meeting ?? add(fork.node.$parent!, "EndEvent", "end"));
}

export const removeStep = (step: Single) => leadTo(step.before.flows, step.onward.targetRef);

/** With one branch left there is no fork, and that branch's steps take its place. */
export function removeBranch(fork: Fork, branch: Branch) {
  const [kept, another] = fork.branches.filter((other) => other !== branch);
  const process = fork.node.$parent!;
  process.flowElements = process.flowElements!.filter((element) => element !== branch.flow);
  if (fork.node.default === branch.flow) fork.node.default = undefined;
  if (another) return;
  const next = fork.join && fork.onward[0]!.targetRef;
  if (next && kept!.after.flows[0]?.targetRef === fork.join) leadTo(kept!.after.flows, next);
  leadTo(fork.before.flows, kept!.flow.targetRef);
}

/** Conditions are tried in the order in which the file has their flows. */
export function swapBranches(one: Branch, other: Branch) {
  const elements = one.flow.$parent!.flowElements!;
  const [first, second] = [elements.indexOf(one.flow), elements.indexOf(other.flow)];
  [elements[first], elements[second]] = [other.flow, one.flow];
}

export function swapSteps(upper: Single, lower: Single) {
  upper.onward.targetRef = lower.onward.targetRef;
  lower.onward.targetRef = upper.node;
  leadTo(upper.before.flows, lower.node);
}

/** Drops what an edit has cut off, with whatever pointed to it, and draws the diagram anew. */
export function settle(process: Element) {
  const flows = grouped(flowsOf(process), (flow) => flow.sourceRef);
  const kept = new Set(process.flowElements!.filter((it) => is(it, "StartEvent", "DataObject")));
  for (const element of kept) for (const flow of flows.get(element) ?? []) kept.add(flow).add(flow.targetRef);
  const gone = process.flowElements!.filter((element) => !kept.has(element));
  process.flowElements = process.flowElements!.filter((element) => kept.has(element));
  const isCutOff = (end: unknown) => is(end as Element, "FlowElement") && !kept.has(end as Element);
  for (const holder of [process, collaborationOf(process)]) {
    if (holder?.artifacts)
      holder.artifacts = holder.artifacts.filter((it) => !isCutOff(it.sourceRef) && !isCutOff(it.targetRef));
  }
  const arriving = grouped(flowsOf(process), (flow) => flow.targetRef);
  for (const node of process.flowElements.filter((it) => is(it, "FlowNode"))) {
    Object.assign(node, { incoming: arriving.get(node) ?? [], outgoing: flows.get(node) ?? [] });
  }
  const blocks = readBlocks(process);
  if (blocks instanceof Obstacle) return;
  const goneIds = new Set(gone.map(realId));
  for (const { node } of allSteps(blocks)) {
    const barred = texts(node, "stepwell:excludeStep");
    const remaining = barred.filter((id) => !goneIds.has(id));
    if (remaining.length < barred.length) setTexts(node, "stepwell:excludeStep", remaining);
  }
  layOutBlocks(blocks);
}

function grouped(flows: Flow[], nodeOf: (flow: Flow) => Element) {
  const groups = new Map<Element, Flow[]>();
  for (const flow of flows) groups.set(nodeOf(flow), [...(groups.get(nodeOf(flow)) ?? []), flow]);
  return groups;
}
