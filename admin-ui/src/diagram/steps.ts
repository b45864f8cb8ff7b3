// The steps of a model with their names, read from its BPMN without loading the viewer.

import { useMemo } from "react";
import { messages } from "@/language";

const BPMN = "http://www.omg.org/spec/BPMN/20100524/MODEL";
const STEP = /^(task|transaction|callActivity|subProcess|\w+(Task|Event|Gateway|SubProcess))$/;

const t = messages({
  split: [(step: string) => `Split after “${step}”`, (step: string) => `“${step}”之后的分支`],
  join: [(step: string) => `Join after “${step}”`, (step: string) => `“${step}”之后的汇合`],
  firstSplit: [(step: string) => `Split before “${step}”`, (step: string) => `“${step}”之前的分支`],
});

export type Step = {
  id: string;
  name: string;
  /** Its tag, such as `userTask`. */
  type: string;
  /** The key of the process that a call activity calls. */
  calls: string | null;
};

export type Steps = {
  all: Step[];
  find(id: string): Step | undefined;
  nameOf(id: string): string;
};

const parse = (xml: string) => new DOMParser().parseFromString(xml, "application/xml");

/** An id that XML does not allow is kept beside the one that stands in for it. */
const idOf = (element: Element) => element.getAttribute("stepwell:id") ?? element.getAttribute("id") ?? "";

/** A file without its other processes, since a viewer opens only on the first. Pools are drawn together, and stay. */
export function onlyProcess(xml: string, key: string): string {
  const file = parse(xml);
  const all = (tag: string) => [...file.getElementsByTagNameNS("*", tag)];
  const others = all("process").filter((process) => idOf(process) !== key);
  const isPool = all("participant").some((pool) => pool.getAttribute("processRef") === key);
  if (isPool || others.length === 0 || others.length === all("process").length) return xml;
  for (const element of [...others, ...all("collaboration")]) element.remove();
  const remaining = new Set(all("*").map((element) => element.getAttribute("id")));
  for (const plane of all("BPMNPlane")) {
    if (!remaining.has(plane.getAttribute("bpmnElement"))) plane.parentElement?.remove();
  }
  return new XMLSerializer().serializeToString(file);
}

const givenName = (element: Element) => element.getAttribute("name")?.replace(/\s+/g, " ").trim();

/** Gateways are seldom named, so each is known by a named step next to it. */
function gatewayNames(elements: Element[]) {
  const byId = new Map(elements.map((element) => [element.getAttribute("id"), element]));
  const [before, after] = [new Map<Element, string>(), new Map<Element, string>()];
  const exits = new Map<Element, number>();
  for (const flow of elements.filter(({ localName }) => localName === "sequenceFlow")) {
    const [source, target] = ["sourceRef", "targetRef"].map((end) => byId.get(flow.getAttribute(end) ?? ""));
    if (!source || !target) continue;
    before.set(target, before.get(target) || givenName(source) || "");
    after.set(source, after.get(source) || givenName(target) || "");
    exits.set(source, (exits.get(source) ?? 0) + 1);
  }
  return (element: Element) => {
    if (!element.localName.endsWith("Gateway")) return undefined;
    const [last, next, splits] = [before.get(element), after.get(element), (exits.get(element) ?? 0) > 1];
    if (last) return splits ? t.split(last) : t.join(last);
    return splits && next ? t.firstSplit(next) : undefined;
  };
}

export function readSteps(xml: string, processKey?: string): Step[] {
  const file = parse(xml);
  const process = [...file.getElementsByTagNameNS(BPMN, "process")].find((each) => idOf(each) === processKey);
  const elements = [...(process ?? file).getElementsByTagNameNS(BPMN, "*")];
  const gatewayName = gatewayNames(elements);
  return elements
    .filter((element) => STEP.test(element.localName))
    .map((element) => ({
      id: idOf(element),
      name: givenName(element) || gatewayName(element) || idOf(element),
      type: element.localName,
      calls: element.getAttribute("calledElement"),
    }));
}

export function useSteps(xml: string | null | undefined, processKey?: string): Steps {
  return useMemo(() => {
    const all = xml ? readSteps(xml, processKey) : [];
    const byId = new Map(all.map((step) => [step.id, step]));
    return {
      all,
      find: (id) => byId.get(id),
      nameOf: (id) => byId.get(id)?.name ?? id,
    };
  }, [xml, processKey]);
}

/** Steps as the options of a select. The id tells apart those that share a name. */
export function stepOptions(steps: Step[]) {
  const uses = new Map<string, number>();
  for (const { name } of steps) uses.set(name, (uses.get(name) ?? 0) + 1);
  return steps.map(({ id, name }) => ({
    value: id,
    label: uses.get(name) === 1 ? name : `${name} (${id})`,
  }));
}
