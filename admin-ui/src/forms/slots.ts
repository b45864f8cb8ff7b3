// form-js lays a form out, evaluates it and validates it, in Preact. Where it would draw a field, it leaves a slot
// that React fills with the app's own control.

import * as viewer from "@bpmn-io/form-js-viewer";
import { h, type FunctionComponent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { escapeMarkdown, isRecord, labelOf, pairsIn, type Component, type Values } from "./schema";

const SLOTTED_TYPES = "textfield textarea number datetime checkbox radio checklist select taglist filepicker iframe";

export interface Option {
  label: string;
  value: unknown;
}

/** A field, with its expressions evaluated. */
export interface Slot {
  id: string;
  element: HTMLElement;
  field: Component;
  /** Where its value is, with dots between the steps. */
  path: string;
  label: string;
  description: string;
  prefix: string;
  suffix: string;
  accept: string;
  url: string;
  multiple: boolean;
  options: Option[];
  isFixed: boolean;
  value: unknown;
  errors: string[];
  onChange: (value: unknown) => void;
}

interface FieldProps {
  field: Component;
  domId: string;
  fieldInstance: { valuePath: unknown[] };
  value: unknown;
  errors: string[];
  readonly: boolean;
  disabled: boolean;
  onChange: (update: { value: unknown }) => void;
}

export class Slots {
  #slots = new Map<HTMLElement, Slot>();
  #snapshot: Slot[] | undefined;
  #listeners = new Set<() => void>();

  all = () => (this.#snapshot ??= [...this.#slots.values()]);

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  set(element: HTMLElement, slot: Slot | undefined) {
    if (slot) this.#slots.set(element, slot);
    else this.#slots.delete(element);
    // A change redraws every field, so the listeners hear of them all at once.
    if (this.#snapshot) queueMicrotask(() => this.#listeners.forEach((listener) => listener()));
    this.#snapshot = undefined;
  }
}

/** The paths of the fields that a chosen row fills. They lie in the same group as their picker. */
export function filledPaths(slots: Slot[]) {
  return slots.flatMap(({ field, path }) =>
    pairsIn(field.properties?.table && field.properties.fill).map(([key]) => path.slice(0, -field.key!.length) + key),
  );
}

function optionsOf(list: unknown): Option[] {
  return (Array.isArray(list) ? list : []).map((item) =>
    isRecord(item)
      ? { label: String(item.label ?? item.value), value: item.value }
      : { label: String(item), value: item },
  );
}

const useText = (template?: string): string => viewer.useSingleLineTemplateEvaluation(template ?? "", { debug: true });

function slotted(slots: Slots, data: () => Values): FunctionComponent<FieldProps> {
  return function Slotted({ field, fieldInstance, domId, value, errors, readonly, disabled, onChange }) {
    const ref = useRef<HTMLDivElement>(null);
    const computedOptions = viewer.useExpressionEvaluation(field.valuesExpression ?? "");
    const slot = {
      id: domId,
      field,
      path: fieldInstance.valuePath.join("."),
      label: useText(labelOf(field)),
      description: useText(field.description),
      prefix: useText(field.appearance?.prefixAdorner),
      suffix: useText(field.appearance?.suffixAdorner),
      accept: useText(field.accept),
      url: useText(field.url),
      multiple: viewer.useExpressionEvaluation(field.multiple as string) === true,
      options: optionsOf(field.valuesKey ? data()[field.valuesKey] : computedOptions || field.values),
      isFixed: readonly || disabled,
      value,
      errors,
      onChange: (value: unknown) => onChange({ value }),
    };
    useLayoutEffect(() => {
      const element = ref.current!;
      slots.set(element, { ...slot, element });
      return () => slots.set(element, undefined);
    });
    return h("div", { ref, class: "form-slot" });
  };
}

/** The stock text would let a requester put links and images before an approver. */
function EscapedText(props: FieldProps) {
  const options = { debug: true, sanitizer: escapeMarkdown };
  const text = viewer.useTemplateEvaluation(props.field.text ?? "", options);
  return h(viewer.Text as FunctionComponent<FieldProps>, { ...props, field: { ...props.field, text } });
}

export function registerSlots(form: viewer.Form, slots: Slots) {
  const types = form.get<viewer.FormFields>("formFields");
  for (const type of SLOTTED_TYPES.split(" ")) {
    // The stock fields would blank whatever they do not recognise, such as a username or a list of files.
    const config = { ...types.get(type).config, sanitizeValue: undefined };
    types.register(
      type,
      Object.assign(
        slotted(slots, () => form._getState().data),
        { config },
      ),
    );
  }
  types.register("text", Object.assign(EscapedText, { config: viewer.Text.config }));
}
