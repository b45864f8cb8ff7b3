// A BPMN file as objects. No engine's schema is loaded, so every extension stays exactly as it was written.

import { BpmnModdle } from "bpmn-moddle";

export interface Point {
  x: number;
  y: number;
}

export interface Bounds extends Point {
  width: number;
  height: number;
}

/** Any element of the file, with the properties that the studio reads. */
export interface Element {
  $type: string;
  $parent?: Element;
  $attrs: Record<string, string>;
  $descriptor: { isGeneric?: boolean; ns: { uri?: string; localName: string } };
  $instanceOf(type: string): boolean;
  $children?: Element[];
  $body?: string;
  id: string;
  name?: string;
  text?: string;
  body?: string;
  language?: string;
  documentation?: Element[];
  extensionElements?: Element;
  values?: Element[];
  rootElements?: Element[];
  flowElements?: Element[];
  artifacts?: Element[];
  laneSets?: Element[];
  lanes?: Element[];
  participants?: Element[];
  processRef?: Element;
  isExecutable?: boolean;
  incoming?: Element[];
  outgoing?: Element[];
  default?: Element;
  conditionExpression?: Element;
  eventDefinitions?: Element[];
  loopCharacteristics?: Element;
  attachedToRef?: Element;
  diagrams?: Element[];
  plane?: Element;
  planeElement?: Element[];
  bpmnElement?: Element;
  bounds?: Bounds;
  [property: string]: unknown;
}

export interface Flow extends Element {
  sourceRef: Element;
  targetRef: Element;
}

const moddle = new BpmnModdle();

/** A name that is put together anew must be hashed anew, which shows in a model of some hundred elements. */
const QUALIFIED: Record<string, string> = {};

export const is = (element: Element | undefined, ...types: string[]) =>
  types.some((type) => element?.$instanceOf((QUALIFIED[type] ??= `bpmn:${type}`)));

export function create(type: string, properties: object = {}, parent?: Element): Element {
  return Object.assign(moddle.create(type, properties) as Element, { $parent: parent });
}

export const createForeign = (name: string, namespace: string) => moddle.createAny(name, namespace) as Element;

export const freshId = (word: string) => `${word}_${crypto.getRandomValues(new Uint32Array(1))[0]!.toString(36)}`;

/** The file's elements, and what in it is no BPMN and would be lost. */
export async function parse(xml: string): Promise<{ definitions: Element; unread: string[] }> {
  const { rootElement, warnings } = await moddle.fromXML(xml);
  const unread = warnings.map(({ message }) => message).filter((message) => message.startsWith("unparsable"));
  return { definitions: rootElement as Element, unread };
}

export const write = async (definitions: Element) => (await moddle.toXML(definitions, { format: true })).xml;

export const processesOf = (definitions: Element) => definitions.rootElements?.filter((it) => is(it, "Process")) ?? [];

export const collaborationOf = (process: Element) =>
  definitionsOf(process).rootElements?.find((it) => is(it, "Collaboration"));

export const flowsOf = (scope: Element) => (scope.flowElements ?? []).filter((it) => is(it, "SequenceFlow")) as Flow[];

export const flowsFrom = (node: Element) =>
  (node.$parent!.flowElements ?? []).filter((it) => it.sourceRef === node) as Flow[];

/** The processes with all their nodes, flows and notes, those of subprocesses too. */
export function everythingIn(definitions: Element): Element[] {
  const all = definitions.rootElements?.filter((it) => is(it, "Process", "Collaboration")) ?? [];
  for (const { flowElements = [], artifacts = [], participants = [], laneSets = [] } of all) {
    all.push(...flowElements, ...artifacts, ...participants, ...laneSets.flatMap((set) => set.lanes ?? []));
  }
  return all;
}

export function definitionsOf(element: Element): Element {
  let top = element;
  while (top.$parent) top = top.$parent;
  return top;
}

export const documentationOf = (element: Element) => element.documentation?.[0]?.text ?? "";

export function setDocumentation(element: Element, text: string) {
  const [first = create("bpmn:Documentation", {}, element), ...others] = element.documentation ?? [];
  element.documentation = text ? [Object.assign(first, { text }), ...others] : others;
}

export const expressionOf = (holder: Element, property: string) =>
  (holder[property] as Element | undefined)?.body ?? "";

export const isJuel = (code: string) => /^\s*[$#]\{/.test(code);

/** Sets a condition or a count. A time is no code, and so has no language. */
export function setExpression(holder: Element, property: string, body: string, isCode = true) {
  const language = isCode && !isJuel(body) ? "rhai" : undefined;
  holder[property] = body ? create("bpmn:FormalExpression", { body, language }, holder) : undefined;
}
