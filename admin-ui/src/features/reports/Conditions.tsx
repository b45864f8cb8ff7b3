// Which requests a report covers.

import { Button, CloseButton, Group, Select, Stack, TextInput } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { messages } from "@/language";
import { choicesOf } from "@/ui/choices";
import { DayFilter, FilterBar } from "@/ui/FilterBar";
import { words } from "@/ui/words";
import { type Field, asChoices, fieldNamed } from "./fields";
import { type Condition, type Editing, takesValue } from "./report";

const t = messages({
  since: ["Started from", "发起日期从"],
  until: ["Started until", "发起日期至"],
  add: ["Add a condition", "添加条件"],
  remove: ["Remove this condition", "删除此条件"],
  field: ["Field", "字段"],
  test: ["Comparison", "比较方式"],
  value: ["Value", "值"],
});

const tests = messages({
  EQUALS: ["is", "等于"],
  DIFFERS: ["is not", "不等于"],
  CONTAINS: ["contains", "包含"],
  AT_LEAST: ["is at least", "不小于"],
  AT_MOST: ["is at most", "不大于"],
  IS_SET: ["is filled in", "已填写"],
  IS_NOT_SET: ["is empty", "为空"],
});

function ValueInput({ field, value, onChange }: { field: Field; value: string; onChange: (value: string) => void }) {
  const shared = { "aria-label": t.value, placeholder: t.value, flex: "1 1 150px" };
  const listed = Object.fromEntries(field.options.map((option) => [String(option.value), option.label]));
  const data = choicesOf(field.kind === "BOOLEAN" ? { true: words.yes, false: words.no } : listed);
  if (data.length > 0)
    return <Select {...shared} data={data} value={value || null} onChange={(chosen) => onChange(chosen ?? "")} />;
  return (
    <TextInput
      {...shared}
      key={`${field.name} ${value}`}
      type={field.kind === "DATE" ? "date" : "text"}
      defaultValue={value}
      onBlur={({ target }) => target.value !== value && onChange(target.value)}
      onKeyDown={(event) => event.key === "Enter" && onChange(event.currentTarget.value)}
    />
  );
}

export function Conditions({ report, change, fields }: Editing & { fields: Field[] }) {
  const { conditions } = report;
  const row = (condition: Condition, at: number) => {
    const edit = (changes: Partial<Condition>) =>
      change({ conditions: conditions.with(at, { ...condition, ...changes }) });
    return (
      <Group key={at} gap="xs">
        <Select
          aria-label={t.field}
          flex="1 1 150px"
          searchable
          data={asChoices(fields)}
          value={condition.field}
          onChange={(field) => field && edit({ field, value: null })}
        />
        <Select
          aria-label={t.test}
          w={150}
          data={choicesOf(tests)}
          value={condition.test}
          onChange={(test) => test && edit({ test: test as Condition["test"] })}
        />
        {takesValue(condition) && (
          <ValueInput
            field={fieldNamed(fields, condition.field)}
            value={String(condition.value ?? "")}
            onChange={(value) => edit({ value })}
          />
        )}
        <CloseButton aria-label={t.remove} onClick={() => change({ conditions: conditions.toSpliced(at, 1) })} />
      </Group>
    );
  };
  const add = () => change({ conditions: [...conditions, { field: "$status", test: "EQUALS", value: null }] });
  return (
    <Stack gap="xs">
      <FilterBar>
        <DayFilter label={t.since} value={report.since ?? ""} onChange={(day) => change({ since: day || null })} />
        <DayFilter label={t.until} value={report.until ?? ""} onChange={(day) => change({ until: day || null })} />
        <Button variant="default" leftSection={<IconPlus size={16} />} onClick={add}>
          {t.add}
        </Button>
      </FilterBar>
      {conditions.map(row)}
    </Stack>
  );
}
