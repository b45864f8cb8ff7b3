// Reads a process as the step list shows it: steps in a row, and branches that part and meet again.

import { collaborationOf, definitionsOf, type Element, type Flow, flowsOf, is, processesOf } from "./bpmn";
import { setting } from "./settings";
import { outcomeOf } from "./tasks";

const MAX_NESTED_FORKS = 24;
const YES = /^(approved?|accept(ed)?|agree|yes|ok|同意|通过|批准)$/i;

/** A place where a step can be added: the flows that meet there. */
export interface Slot {
  flows: Flow[];
  /** Whether other branches run at the same time. */
  isBesideOthers: boolean;
}

export interface Single {
  kind: "single";
  node: Element;
  before: Slot;
  onward: Flow;
  /** Answers that end the request, such as a rejection. */
  exits: Flow[];
}

export interface Fork {
  kind: "fork";
  node: Element;
  before: Slot;
  branches: Branch[];
  join?: Element;
  /** Empty if each branch has its own end. */
  onward: Flow[];
}

export type Step = Single | Fork;

export interface Sequence {
  steps: Step[];
  after: Slot;
  /** The end event that it finishes in, unless it leads on. */
  end?: Element;
}

export interface Branch extends Sequence {
  flow: Flow;
}

export interface Blocks extends Sequence {
  process: Element;
  start: Element;
}

export type Reason = "pools" | "starts" | "element" | "loop" | "answers" | "crossing" | "mismatch" | "loose" | "deep";

/** Why a model opens only in the modeler. */
export class Obstacle extends Error {
  constructor(
    readonly reason: Reason,
    readonly element?: Element,
  ) {
    super(reason);
  }
}

export function readBlocks(process: Element): Blocks | Obstacle {
  try {
    return new Reader(process).blocks();
  } catch (error) {
    if (error instanceof Obstacle) return error;
    throw error;
  }
}

/** The steps of a sequence and of all its branches, from top to bottom. */
export const allSteps = ({ steps }: Sequence): Step[] =>
  steps.flatMap((step) => [step, ...(step.kind === "fork" ? step.branches.flatMap(allSteps) : [])]);

const canShow = (element: Element) =>
  is(element, "Task", "CallActivity", "Event", "ExclusiveGateway", "ParallelGateway", "InclusiveGateway") &&
  !is(element, "BoundaryEvent") &&
  !is(element.eventDefinitions?.[0], "LinkEventDefinition");

const targetOf = ({ after }: Sequence) => after.flows[0]?.targetRef;

class Reader {
  private readonly nodes: Element[];
  private readonly incoming = new Map<Element, Flow[]>();
  private readonly outgoing = new Map<Element, Flow[]>();

  constructor(private readonly process: Element) {
    this.nodes = process.flowElements?.filter((it) => !is(it, "SequenceFlow", "DataObject")) ?? [];
    for (const node of this.nodes) {
      this.incoming.set(node, []);
      this.outgoing.set(node, []);
    }
    for (const flow of flowsOf(process)) {
      if (!this.outgoing.has(flow.sourceRef) || !this.incoming.has(flow.targetRef)) throw new Obstacle("loose", flow);
      this.outOf(flow.sourceRef).push(flow);
      this.into(flow.targetRef).push(flow);
    }
  }

  private into = (node: Element) => this.incoming.get(node)!;
  private outOf = (node: Element) => this.outgoing.get(node)!;

  blocks(): Blocks {
    const start = this.checkedStart();
    this.refuseLoops(start);
    const sequence = this.sequence({ flows: this.outOf(start), isBesideOthers: false }, 0);
    const end = targetOf(sequence);
    if (end && !is(end, "EndEvent")) throw new Obstacle("crossing", end);
    return { ...sequence, process: this.process, start, end };
  }

  private checkedStart(): Element {
    const pools = collaborationOf(this.process)?.participants ?? [];
    const hasPools =
      processesOf(definitionsOf(this.process)).length > 1 || pools.some((it) => it.processRef !== this.process);
    if (hasPools || this.process.laneSets?.some((set) => set.lanes?.length)) throw new Obstacle("pools");
    const unknown = this.nodes.find((node) => !canShow(node));
    if (unknown) throw new Obstacle("element", unknown);
    const [start, another] = this.nodes.filter((node) => is(node, "StartEvent"));
    if (!start || another || this.outOf(start).length > 1) throw new Obstacle("starts", another ?? start);
    const isLoose = (node: Element) =>
      (node === start) !== (this.into(node).length === 0) || is(node, "EndEvent") !== (this.outOf(node).length === 0);
    const loose = this.nodes.find(isLoose);
    if (loose) throw new Obstacle("loose", loose);
    return start;
  }

  /** Visits each node once all its inputs are visited. One that is reached but never ready lies behind a way back. */
  private refuseLoops(start: Element) {
    const waiting = new Map<Element, number>();
    const ready = new Set([start]);
    for (const node of ready) {
      for (const { targetRef } of this.outOf(node)) {
        waiting.set(targetRef, (waiting.get(targetRef) ?? this.into(targetRef).length) - 1);
        if (waiting.get(targetRef) === 0) ready.add(targetRef);
      }
    }
    const stuck = [...waiting.keys(), ...this.nodes].find((node) => !ready.has(node) && !is(node, "EndEvent"));
    if (stuck) throw new Obstacle("loop", stuck);
  }

  /** Goes on until an end, or a node that other branches lead to as well. */
  private sequence(first: Slot, depth: number): Sequence {
    const steps: Step[] = [];
    let after = first;
    for (;;) {
      const node = after.flows[0]?.targetRef;
      if (!node || is(node, "EndEvent") || after.flows.length < this.into(node).length) return { steps, after };
      if (is(node, "ParallelGateway", "InclusiveGateway")) {
        if (after.flows.length > 1) throw new Obstacle("mismatch", node);
      }
      const isFork = is(node, "Gateway") && this.outOf(node).length > 1;
      // A gateway with one way in and out belongs to the fork above, of which only this branch goes on.
      if (!isFork && is(node, "Gateway") && depth > 0 && after.flows.length === 1) return { steps, after };
      const step = isFork ? this.fork(node, after, depth) : this.single(node, after);
      steps.push(step);
      after = { ...after, flows: [step.onward].flat() };
    }
  }

  private single(node: Element, before: Slot): Single {
    const flows = this.outOf(node);
    const leadOn = flows.filter((flow) => !is(flow.targetRef, "EndEvent"));
    const areAnswers = is(node, "UserTask") && flows.every((flow) => outcomeOf(flow) || flow === node.default);
    if (leadOn.length > 1 || (flows.length > 1 && !areAnswers)) throw new Obstacle("answers", node);
    const approving = setting(node, "stepwell:approvingOutcome");
    const approves = (flow: Flow) => (approving ? outcomeOf(flow) === approving : YES.test(outcomeOf(flow)));
    const onward = leadOn[0] ?? flows.find(approves) ?? flows[0]!;
    return { kind: "single", node, before, onward, exits: flows.filter((flow) => flow !== onward) };
  }

  private fork(node: Element, before: Slot, depth: number): Fork {
    if (depth >= MAX_NESTED_FORKS) throw new Obstacle("deep", node);
    const isChoice = is(node, "ExclusiveGateway");
    const isBesideOthers = before.isBesideOthers || !isChoice;
    const flows = this.outOf(node).toSorted(
      (one, other) => Number(one === node.default) - Number(other === node.default),
    );
    const branches: Branch[] = flows.map((flow) => ({
      flow,
      ...this.sequence({ flows: [flow], isBesideOthers }, depth + 1),
    }));
    const targets = new Set(branches.map(targetOf));
    const [meeting, another] = [...targets].filter(
      (it) => it && (!is(it, "EndEvent") || (isChoice && targets.size === 1)),
    );
    if (another) throw new Obstacle("crossing", another);
    const meet = branches.filter((branch) => meeting && targetOf(branch) === meeting);
    for (const branch of branches) branch.end = meet.includes(branch) ? undefined : targetOf(branch);
    const arriving = meet.flatMap(({ after }) => after.flows);
    const isJoined =
      meeting?.$type === node.$type &&
      this.outOf(meeting).length === 1 &&
      this.into(meeting).length === arriving.length;
    if (meeting && !isChoice && !(isJoined && arriving.length === branches.length && meet.length === branches.length)) {
      throw new Obstacle("mismatch", meeting);
    }
    const join = isJoined ? meeting : undefined;
    return { kind: "fork", node, before, branches, join, onward: join ? this.outOf(join) : arriving };
  }
}
