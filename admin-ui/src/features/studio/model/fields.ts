// The fields of a form-js form, as conditions and permissions see them.

export interface Option {
  value: string;
  label: string;
}

export interface Component {
  type: string;
  id?: string;
  key?: string;
  path?: string;
  label?: string;
  dateLabel?: string;
  timeLabel?: string;
  subtype?: string;
  values?: Option[];
  validate?: { required?: boolean };
  conditional?: { hide?: string };
  properties?: Record<string, string | undefined>;
  components?: Component[];
  [property: string]: unknown;
}

export interface Form {
  id: string;
  components: Component[];
  [property: string]: unknown;
}

export type FieldKind = "number" | "text" | "boolean" | "date" | "choice" | "choices" | "other";

export interface Field {
  path: string;
  label: string;
  kind: FieldKind;
  /** Whether it has a value in every request. */
  isAlwaysSet: boolean;
  id?: string;
  component?: Component;
  options?: Option[];
  isPerson?: boolean;
  /** Whether it is a column of a list, which has a value for each row. */
  isColumn?: boolean;
}

const MAX_NESTED_GROUPS = 16;

const KINDS: Record<string, FieldKind> = {
  number: "number",
  expression: "number",
  textfield: "text",
  textarea: "text",
  checkbox: "boolean",
  radio: "choice",
  select: "choice",
  checklist: "choices",
  taglist: "choices",
};

export const labelOfComponent = (it: Component) => it.label || it.dateLabel || it.timeLabel || it.key || it.path || "";

interface Surroundings {
  prefix: string;
  canBeHidden: boolean;
  isColumn: boolean;
  depth: number;
}

function collect(components: Component[], around: Surroundings): Field[] {
  if (around.depth > MAX_NESTED_GROUPS) return [];
  return components.flatMap((component) => {
    const name = component.key ?? component.path;
    const path = around.prefix + (name ?? "");
    const canBeHidden = around.canBeHidden || Boolean(component.conditional?.hide || component.disabled);
    const isList = component.type === "dynamiclist";
    const inner = collect(component.components ?? [], {
      prefix: name ? `${path}.` : path,
      canBeHidden,
      isColumn: around.isColumn || isList,
      depth: around.depth + 1,
    });
    if (!name || component.type === "group") return inner;
    const isDate = component.type === "datetime" && component.subtype === "date";
    const field: Field = {
      path,
      id: component.id,
      component,
      label: labelOfComponent(component),
      kind: isDate ? "date" : (KINDS[component.type] ?? "other"),
      isAlwaysSet: Boolean(component.validate?.required) && !canBeHidden,
      options: component.values,
      isPerson: component.properties?.picker === "user",
      isColumn: around.isColumn,
    };
    return [field, ...inner];
  });
}

export const fieldsOf = (form?: Form) =>
  collect(form?.components ?? [], { prefix: "", canBeHidden: false, isColumn: false, depth: 0 });
