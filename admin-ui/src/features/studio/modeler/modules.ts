// What makes bpmn-js Stepwell's modeler: a palette and menus of what Stepwell runs, and copies that keep their settings.

import type { Injector } from "didi";
import type EventBus from "diagram-js/lib/core/EventBus";
import type Create from "diagram-js/lib/features/create/Create";
import type Palette from "diagram-js/lib/features/palette/Palette";
import type PopupMenu from "diagram-js/lib/features/popup-menu/PopupMenu";
import type ElementFactory from "bpmn-js/lib/features/modeling/ElementFactory";
import { createForeign, type Element } from "../model/bpmn";
import { translateModeler } from "./words";

const BEFORE_THE_STANDARD = 1500;
const AFTER_THE_STANDARD = 500;
const NOT_RUN = /ad-hoc|complex|instantiate|exclusive-event-based/;
/** Extensions that mean the same on any node, and so stay when its type is changed. */
const OF_ANY_NODE = ["executionListener", "inputOutput", "properties"];

interface Entry {
  title: string;
  icon: string;
  group: string;
  type: string;
  eventDefinitionType?: string;
  builtIn?: "http" | "mail";
}

const ENTRIES: Entry[] = [
  { title: "Start event", icon: "start-event-none", group: "event", type: "StartEvent" },
  { title: "End event", icon: "end-event-none", group: "event", type: "EndEvent" },
  {
    title: "Timer",
    icon: "intermediate-event-catch-timer",
    group: "event",
    type: "IntermediateCatchEvent",
    eventDefinitionType: "bpmn:TimerEventDefinition",
  },
  { title: "Other event", icon: "intermediate-event-none", group: "event", type: "IntermediateThrowEvent" },
  { title: "Exclusive gateway", icon: "gateway-xor", group: "gateway", type: "ExclusiveGateway" },
  { title: "Parallel gateway", icon: "gateway-parallel", group: "gateway", type: "ParallelGateway" },
  { title: "Inclusive gateway", icon: "gateway-or", group: "gateway", type: "InclusiveGateway" },
  { title: "Event-based gateway", icon: "gateway-eventbased", group: "gateway", type: "EventBasedGateway" },
  { title: "User task", icon: "user", group: "activity", type: "UserTask" },
  { title: "Script task", icon: "script", group: "activity", type: "ScriptTask" },
  { title: "HTTP call", icon: "http", group: "activity", type: "ServiceTask", builtIn: "http" },
  { title: "Email", icon: "send", group: "activity", type: "SendTask", builtIn: "mail" },
  { title: "Service task", icon: "service", group: "activity", type: "ServiceTask" },
  { title: "Business rule task", icon: "business-rule", group: "activity", type: "BusinessRuleTask" },
  { title: "Call activity", icon: "call-activity", group: "activity", type: "CallActivity" },
];

const KEPT_FROM_THE_STANDARD = ["create.subprocess-expanded", "create.participant-expanded", "create.group"];

function offerWhatRuns(injector: Injector) {
  const [create, factory] = [injector.get<Create>("create"), injector.get<ElementFactory>("elementFactory")];
  function paletteEntry({ title, icon, group, type, eventDefinitionType, builtIn }: Entry) {
    function begin(event: Event) {
      const shape = factory.createShape({ type: `bpmn:${type}`, eventDefinitionType });
      if (builtIn) {
        Object.assign(shape.businessObject.$attrs, {
          "xmlns:stepwell": "urn:stepwell:bpmn:1",
          "stepwell:type": builtIn,
        });
      }
      create.start(event, shape);
    }
    const className = `bpmn-icon-${icon}`;
    return [
      `create.${builtIn ?? icon}`,
      { group, className, title: translateModeler(title), action: { dragstart: begin, click: begin } },
    ];
  }
  injector.get<Palette>("palette").registerProvider(AFTER_THE_STANDARD, {
    getPaletteEntries: () => (standard) => {
      const all = Object.entries(standard);
      const tools = all.filter(([, { group }]) => group === "tools");
      return Object.fromEntries([
        ...tools,
        ...ENTRIES.map(paletteEntry),
        ...all.filter(([id]) => KEPT_FROM_THE_STANDARD.includes(id)),
      ]);
    },
  });
  injector.get<PopupMenu>("popupMenu").registerProvider("bpmn-replace", AFTER_THE_STANDARD, {
    getPopupMenuEntries: () => (standard) =>
      Object.fromEntries(Object.entries(standard).filter(([id]) => !NOT_RUN.test(id))),
  });
}

function copyOfForeign(element: Element): Element {
  const copy = Object.assign(createForeign(element.$type, element.$descriptor.ns.uri!), element);
  copy.$children = element.$children?.map((child) => Object.assign(copyOfForeign(child), { $parent: copy }));
  return copy;
}

/** bpmn-js copies only what a schema describes, and extensions have none here. */
function copyExtensions(eventBus: EventBus) {
  eventBus.on(
    "moddleCopy.canCopyProperties",
    BEFORE_THE_STANDARD,
    ({ sourceElement, targetElement }: Record<string, Element>) => {
      if (sourceElement.$type !== targetElement.$type) return;
      const copied = Object.entries(sourceElement.$attrs).filter(([name]) => name !== "stepwell:id");
      Object.assign(targetElement.$attrs, Object.fromEntries(copied));
    },
  );
  eventBus.on("moddleCopy.canCopyProperty", ({ parent, property }: Record<string, Element | undefined>) => {
    if (!property?.$descriptor?.isGeneric) return undefined;
    const isSameType = property.$parent?.$parent?.$type === parent?.$parent?.$type;
    return (isSameType || OF_ANY_NODE.includes(property.$descriptor.ns.localName)) && copyOfForeign(property);
  });
}

export const stepwellModules = [
  {
    __init__: [
      ["injector", offerWhatRuns],
      ["eventBus", copyExtensions],
    ],
    translate: ["value", translateModeler],
  },
];
