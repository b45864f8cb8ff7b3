// Tabs of a page. The open one is in the address.

import { Tabs } from "@mantine/core";
import type { ReactNode } from "react";
import { useSearchParams } from "react-router";

type Tab = { value: string; label: string; content: ReactNode };

/** A tab's own filters and paging go when it is left. `keep` names the parameters that belong to the whole page. */
export function AddressTabs({ tabs, keep = [] }: { tabs: (Tab | false)[]; keep?: string[] }) {
  const [parameters, setParameters] = useSearchParams();
  const shown = tabs.filter((tab) => tab !== false);
  const open = shown.find((tab) => tab.value === parameters.get("tab")) ?? shown[0];
  const change = (tab: string | null) =>
    setParameters([...[...parameters].filter(([name]) => keep.includes(name)), ["tab", tab ?? ""]], {
      replace: true,
      preventScrollReset: true,
    });
  if (!open) return null;
  return (
    <Tabs value={open.value} onChange={change} keepMounted={false}>
      <Tabs.List mb="md">
        {shown.map(({ value, label }) => (
          <Tabs.Tab key={value} value={value}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {shown.map(({ value, content }) => (
        <Tabs.Panel key={value} value={value}>
          {content}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
