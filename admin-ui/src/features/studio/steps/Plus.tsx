// The plus button between two steps, and its menu.

import { Menu, Text, ThemeIcon } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useRef, useState } from "react";
import { messages } from "@/language";
import type { Workbench } from "../draft/workbench";
import type { StepKind } from "../model/blockEdits";
import type { Slot } from "../model/blocks";
import { names } from "../wording";
import { add } from "./editing";
import { LOOKS } from "./look";
import classes from "./steps.module.css";

const HINTS: Partial<Record<StepKind, string>> = messages({
  approval: ["One person approves or rejects", "由一人同意或拒绝"],
  vote: ["Several people decide together", "由多人共同决定"],
  fill: ["Someone adds details or does the work", "由某人补充信息或办理事务"],
  copy: ["Let people know, without waiting", "通知相关人员，无需等待"],
  conditions: ["Go one way or another, by the form", "根据表单内容走不同的路线"],
  parallel: ["Do several things at once", "同时进行多个步骤"],
});

const KINDS: StepKind[] = [
  "approval",
  "vote",
  "fill",
  "copy",
  "conditions",
  "parallel",
  "decision",
  "wait",
  "mail",
  "http",
];

export function Plus({ bench, slot, label, hint }: { bench: Workbench; slot: Slot; label: string; hint?: string }) {
  const [isOpen, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  // A long list has a hundred of these, so only the one in use has a menu.
  const close = () => (setOpen(false), button.current?.focus());
  return (
    <div className={classes.link}>
      <button
        ref={button}
        type="button"
        className={classes.plus}
        aria-label={label}
        title={label}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        onClick={() => setOpen(true)}
      >
        <IconPlus size={14} stroke={2.5} />
      </button>
      {hint && <span className={classes.hint}>{hint}</span>}
      {isOpen && (
        <Menu opened onClose={close} position="right" width={300} withArrow>
          <Menu.Target>
            <span role="button" aria-label={label} className={classes.anchor} />
          </Menu.Target>
          <Menu.Dropdown>
            {KINDS.map((kind) => {
              const { icon: Icon, colour } = LOOKS[kind];
              const icon = (
                <ThemeIcon variant="light" color={colour} size={HINTS[kind] ? 32 : 24} mx={HINTS[kind] ? 0 : 4}>
                  <Icon size={HINTS[kind] ? 18 : 15} />
                </ThemeIcon>
              );
              return (
                <Menu.Item key={kind} leftSection={icon} py={5} onClick={() => add(bench, slot, kind)}>
                  <Text size="sm" fw={500}>
                    {names[kind]}
                  </Text>
                  <Text size="xs" c="var(--neutral)">
                    {HINTS[kind]}
                  </Text>
                </Menu.Item>
              );
            })}
          </Menu.Dropdown>
        </Menu>
      )}
    </div>
  );
}
