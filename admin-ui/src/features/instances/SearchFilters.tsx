// The filters above the list of instances.

import { Button, Chip, Group, Select, Stack, TextInput } from "@mantine/core";
import { IconAdjustmentsHorizontal, IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { stepOptions } from "@/diagram/steps";
import { ProcessFilter } from "@/features/processes/ProcessFilter";
import { terms } from "@/features/processes/terms";
import { useVersion } from "@/features/processes/useVersion";
import { messages } from "@/language";
import { DialogButton } from "@/ui/Actions";
import { choicesOf } from "@/ui/choices";
import { DayFilter, FilterBar, SelectFilter } from "@/ui/FilterBar";
import { FormDialog } from "@/ui/FormDialog";
import { RemovablePill } from "@/ui/RemovablePill";
import { SearchBox } from "@/ui/SearchBox";
import { statusName } from "@/ui/StatusBadge";
import { words } from "@/ui/words";
import { type Condition, STATUSES, comparisons, useInstanceSearch, writeConditions } from "./search";

const t = messages({
  search: ["Title, number or business key", "标题、编号或业务键"],
  more: ["More", "更多"],
  waitingAt: ["Waiting at", "停留步骤"],
  since: ["Started from", "发起日期从"],
  until: ["Started until", "发起日期至"],
  withIncident: ["With an incident", "有故障"],
  variable: ["Variable", "变量"],
  byVariable: ["Search by variable", "按变量搜索"],
  nameHint: ["Such as amount, or order.total for a part of one.", "例如 amount，或用 order.total 表示其中一部分。"],
  comparison: ["Comparison", "比较方式"],
  value: ["Value", "值"],
  valueHint: ['Put digits in "quotes" to search for them as text.', '若要把数字当作文本搜索，请加上引号，如 "123"。'],
});

function ConditionDialog({ onAdd, onClose }: { onAdd: (condition: Condition) => void; onClose: () => void }) {
  return (
    <FormDialog<Condition>
      title={t.byVariable}
      submitLabel={words.search}
      initial={{ name: "", comparison: "EQUALS", text: "" }}
      onClose={onClose}
      onSubmit={async ({ name, comparison, text }) => onAdd({ name: name.trim(), comparison, text: text.trim() })}
    >
      {(form) => (
        <>
          <TextInput
            label={t.variable}
            description={t.nameHint}
            required
            data-autofocus
            {...form.getInputProps("name")}
          />
          <Select
            label={t.comparison}
            data={choicesOf(comparisons)}
            allowDeselect={false}
            {...form.getInputProps("comparison")}
          />
          <TextInput label={t.value} description={t.valueHint} required {...form.getInputProps("text")} />
        </>
      )}
    </FormDialog>
  );
}

export function SearchFilters() {
  const { filters, setFilters, conditions, filter } = useInstanceSearch();
  const [showsMore, setShowsMore] = useState(
    !!(filters.version || filters.step || filters.since || filters.until || filters.incident),
  );
  const { steps, versions } = useVersion(filters.process, filter.version);
  const setConditions = (all: Condition[]) => setFilters({ where: writeConditions(all) });
  const bound = (name: keyof typeof filters) => ({
    value: filters[name],
    onChange: (value: string) => setFilters({ [name]: value }),
  });
  return (
    <Stack gap="xs">
      <FilterBar>
        <SearchBox placeholder={t.search} {...bound("search")} />
        <ProcessFilter value={filters.process} onChange={(process) => setFilters({ process, version: "", step: "" })} />
        <SelectFilter
          label={words.status}
          data={STATUSES.map((value) => ({ value, label: statusName(value) }))}
          {...bound("status")}
        />
        <DialogButton
          variant="default"
          leftSection={<IconPlus size={16} />}
          dialog={(close) => (
            <ConditionDialog onAdd={(added) => setConditions([...conditions, added])} onClose={close} />
          )}
        >
          {t.variable}
        </DialogButton>
        <Button
          variant="default"
          leftSection={<IconAdjustmentsHorizontal size={16} />}
          aria-expanded={showsMore}
          onClick={() => setShowsMore(!showsMore)}
        >
          {t.more}
        </Button>
      </FilterBar>
      {showsMore && (
        <FilterBar>
          {filters.process && <SelectFilter label={terms.version} data={versions} {...bound("version")} />}
          {filters.process && <SelectFilter label={t.waitingAt} data={stepOptions(steps.all)} {...bound("step")} />}
          <DayFilter label={t.since} {...bound("since")} />
          <DayFilter label={t.until} {...bound("until")} />
          <Chip mb={4} checked={!!filters.incident} onChange={(on) => setFilters({ incident: on ? "yes" : "" })}>
            {t.withIncident}
          </Chip>
        </FilterBar>
      )}
      {conditions.length > 0 && (
        <Group gap={6}>
          {conditions.map(({ name, comparison, text }, at) => (
            <RemovablePill
              key={at}
              text={`${name} ${comparisons[comparison]} ${text}`}
              onRemove={() => setConditions(conditions.toSpliced(at, 1))}
            />
          ))}
        </Group>
      )}
    </Stack>
  );
}
