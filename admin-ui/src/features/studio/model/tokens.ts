// Turns the nodes of a counterexample into the moves of its tokens.

import { type Element, type Flow, flowsFrom, flowsOf, is } from "./bpmn";
import { outcomeOf } from "./tasks";

export interface Frame {
  node: Element;
  /** The flows along which tokens travel in this frame. */
  moving: Flow[];
  /** The flows at whose end a token stands while they do. */
  resting: Flow[];
}

/** The run names only nodes, so a choice went to whichever of its targets comes first. */
function flowsTaken(node: Element, later: Element[]): Flow[] {
  const flows = flowsFrom(node);
  const takesAll =
    is(node, "ParallelGateway") || (!is(node, "Gateway", "UserTask") && !flows.some((it) => it.conditionExpression));
  if (takesAll || flows.length <= 1) return flows;
  const visited = later.flatMap((next) => flows.find((flow) => flow.targetRef === next) ?? []);
  const takesOne = is(node, "ExclusiveGateway", "EventBasedGateway") || flows.some(outcomeOf);
  return takesOne ? visited.slice(0, 1) : [...new Set(visited)];
}

export function framesOf(run: Element[]): Frame[] {
  let standing: Flow[] = [];
  return run.map((node, index) => {
    const later = run.slice(index + 1);
    const isInterrupted = later.some((next) => next.attachedToRef === node && next.cancelActivity);
    const arrived = standing.filter((flow) => flow.targetRef === node);
    const needed = is(node, "ParallelGateway") ? flowsOf(node.$parent!).filter((flow) => flow.targetRef === node) : [];
    if (later.length === 0 || !needed.every((flow) => arrived.includes(flow)))
      return { node, moving: [], resting: standing };
    const resting = [...standing];
    for (const used of is(node, "ParallelGateway", "InclusiveGateway") ? new Set(arrived) : arrived.slice(0, 1)) {
      resting.splice(resting.indexOf(used), 1);
    }
    const moving = isInterrupted ? [] : flowsTaken(node, later);
    standing = [...resting, ...moving];
    return { node, moving, resting };
  });
}
