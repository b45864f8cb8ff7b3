import { useWindowEvent } from "@mantine/hooks";
import { useRef } from "react";

/** Arrows or J and K move through the rows inside the returned ref, and X ticks one. `others` adds keys. */
export function useListKeys(others: Record<string, () => unknown>) {
  const list = useRef<HTMLDivElement>(null);

  useWindowEvent("keydown", (event) => {
    const target = event.target as HTMLElement;
    const isBusy = target.closest("input:not([type=checkbox]), textarea, select, [role=dialog], [role=menu]");
    const leavesSearch = event.key === "ArrowDown" && target.matches("[type=search]");
    if ((isBusy && !leavesSearch) || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;

    const rows = [...(list.current?.querySelectorAll("li") ?? [])];
    const at = rows.findIndex((row) => row.contains(target));
    const move = (by: number) => () => rows[Math.max(at + by, 0)]?.querySelector("a")?.focus();
    const tick = () => rows[at]?.querySelector("input")?.click();
    const keys: typeof others = { arrowdown: move(1), j: move(1), arrowup: move(-1), k: move(-1), x: tick, ...others };
    const act = keys[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
  });

  return list;
}
