// What the lists of tasks and requests have in common.

import { Button, NativeSelect } from "@mantine/core";
import { graphql, useData } from "@/api";
import { messages } from "@/language";
import { Empty } from "@/ui/Empty";
import type { Paged } from "@/ui/usePaged";
import { processName } from "./naming";

const ProcessNames = graphql(`
  query ProcessNames {
    processes(first: 1000) {
      nodes {
        key
        name
      }
    }
  }
`);

const t = messages({
  kind: ["Kind of request", "申请类型"],
  anyKind: ["All kinds", "全部类型"],
  nothing: ["Nothing matches", "没有匹配的结果"],
  nothingHint: ["Try other words, or fewer filters.", "请尝试其他关键词，或减少筛选条件。"],
  nothingYet: ["No match so far", "暂未找到匹配项"],
  further: ["Search further", "继续搜索"],
});

/** Side by side on a phone, and no wider than they need be on a desktop. */
export const FILTER_WIDTH = { flex: { base: "1 1 40%", sm: "0 0 190px" } };

export function ProcessFilter({ value, onChange }: { value: string; onChange: (key: string) => void }) {
  const processes = useData(ProcessNames, {}).data?.processes.nodes ?? [];
  const data = [
    { value: "", label: t.anyKind },
    ...processes.map((process) => ({ value: process.key, label: processName(process) })),
  ];
  return (
    <NativeSelect
      aria-label={t.kind}
      data={data}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      {...FILTER_WIDTH}
    />
  );
}

/** The server looks at only so many items for one page, so an empty page need not be the last. */
export function NoMatch({ list }: { list: Paged<unknown> }) {
  if (!list.next) return <Empty title={t.nothing} hint={t.nothingHint} />;
  return <Empty title={t.nothingYet} action={<Button onClick={list.next}>{t.further}</Button>} />;
}
