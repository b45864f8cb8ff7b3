// Where a field's options come from, if that is a table, and which other fields the chosen row fills.

import { MultiSelect } from "@mantine/core";
import { graphql, useData } from "@/api";
import { pairsIn } from "@/forms/schema";
import { messages } from "@/language";
import { type Component, labelOfComponent } from "../model/fields";
import { type Bound, Choice, TextBox, useEdit } from "../panel/controls";

const t = messages({
  table: ["Table", "数据表"],
  choose: ["Choose…", "请选择"],
  value: ["Column to store", "保存的列"],
  key: ["The table's key", "主键"],
  labels: ["Columns to show and search", "显示并可搜索的列"],
  where: ["Only rows with", "仅限满足条件的行"],
  fill: [(field: string) => `Fill “${field}” from`, (field: string) => `“${field}”自动填入`],
  nothing: ["Not filled", "不填入"],
});

const Tables = graphql(`
  query PickableTables {
    tables(first: 500) {
      nodes {
        key
        name
        columns {
          name
          heading
          unique
        }
      }
    }
  }
`);

const FILLABLE = ["textfield", "textarea", "number", "datetime", "checkbox"];

export function TableSource({ value: field, onChange, siblings }: Bound<Component> & { siblings: Component[] }) {
  const tables = useData(Tables, {}).data?.tables.nodes ?? [];
  const properties = field.properties ?? {};
  const columns = tables.find(({ key }) => key === properties.table)?.columns ?? [];
  const bound = (name: string) => ({
    value: properties[name] ?? "",
    onChange: (value: string) => onChange({ ...field, properties: { ...properties, [name]: value || undefined } }),
  });
  const named = (some: typeof columns) => some.map(({ name, heading }): [string, string] => [name, heading]);
  const showColumns = useEdit((names: string[]) => bound("labelColumns").onChange(names.join(", ")));
  const fills = new Map(pairsIn(properties.fill));
  function fill(key: string, column: string) {
    const pairs = [...new Map([...fills, [key, column]])].filter(([, from]) => from);
    bound("fill").onChange(pairs.map((pair) => pair.join("=")).join(", "));
  }
  const fillable = siblings.filter(
    (other) => field.type !== "taglist" && FILLABLE.includes(other.type) && !other.properties?.table,
  );
  return (
    <>
      <Choice
        label={t.table}
        value={properties.table ?? ""}
        onChange={(table) => onChange({ ...field, properties: { table, personal: properties.personal } })}
        options={[["", t.choose], ...tables.map(({ key, name }): [string, string] => [key, name ?? key])]}
      />
      {columns.length > 0 && (
        <>
          <Choice
            label={t.value}
            {...bound("valueColumn")}
            options={[["", t.key], ...named(columns.filter(({ unique }) => unique))]}
          />
          <MultiSelect
            label={t.labels}
            data={columns.map(({ name, heading }) => ({ value: name, label: heading }))}
            value={properties.labelColumns?.split(",").map((name) => name.trim()) ?? []}
            onChange={showColumns}
          />
          <TextBox label={t.where} placeholder="active=true" {...bound("where")} />
          {fillable.map((other) => (
            <Choice
              key={other.key}
              label={t.fill(labelOfComponent(other))}
              value={fills.get(other.key!) ?? ""}
              onChange={(column) => fill(other.key!, column)}
              options={[["", t.nothing], ...named(columns)]}
            />
          ))}
        </>
      )}
    </>
  );
}
