// The buttons that move and delete the selected step or branch.

import { ActionIcon } from "@mantine/core";
import { IconArrowDown, IconArrowLeft, IconArrowRight, IconArrowUp, IconTrash } from "@tabler/icons-react";
import { messages } from "@/language";
import { useWorkbench } from "../draft/workbench";
import { removeBranch, removeStep, swapBranches, swapSteps } from "../model/blockEdits";
import { allSteps, type Blocks, type Fork, type Single } from "../model/blocks";
import type { Element } from "../model/bpmn";
import { restructure } from "./editing";

const t = messages({
  up: ["Move up", "上移"],
  down: ["Move down", "下移"],
  earlier: ["Move left", "左移"],
  later: ["Move right", "右移"],
  deleteStep: ["Delete this step", "删除此步骤"],
  deleteBranch: ["Delete this branch and its steps", "删除此分支及其步骤"],
});

type Action = [label: string, icon: typeof IconTrash, change: (() => void) | undefined];

function stepActions(step: Single, singles: Single[]): Action[] {
  const follows = (lower: Single, upper: Single) =>
    lower.before.flows.length === 1 && lower.before.flows[0] === upper.onward;
  const [above, below] = [singles.find((it) => follows(step, it)), singles.find((it) => follows(it, step))];
  return [
    [t.up, IconArrowUp, above && (() => swapSteps(above, step))],
    [t.down, IconArrowDown, below && (() => swapSteps(step, below))],
    [t.deleteStep, IconTrash, () => removeStep(step)],
  ];
}

function branchActions(fork: Fork, flow: Element): Action[] {
  const branch = fork.branches.find((it) => it.flow === flow)!;
  const movable = fork.branches.filter((it) => it.flow !== fork.node.default);
  const swap = (offset: number) => {
    const other = movable.includes(branch) ? movable[movable.indexOf(branch) + offset] : undefined;
    return other && (() => swapBranches(branch, other));
  };
  return [
    [t.earlier, IconArrowLeft, swap(-1)],
    [t.later, IconArrowRight, swap(1)],
    [t.deleteBranch, IconTrash, () => removeBranch(fork, branch)],
  ];
}

export function StepActions({ blocks }: { blocks: Blocks }) {
  const bench = useWorkbench();
  const { selected } = bench;
  const steps = allSteps(blocks);
  const singles = steps.filter((step) => step.kind === "single");
  const step = singles.find(({ node }) => node === selected);
  const fork = steps.filter((it) => it.kind === "fork").find(({ node }) => node === selected?.sourceRef);
  const actions = step ? stepActions(step, singles) : fork ? branchActions(fork, selected!) : [];
  return actions.map(
    ([label, Icon, change]) =>
      change && (
        <ActionIcon
          key={label}
          variant="subtle"
          color="gray"
          aria-label={label}
          title={label}
          onClick={() => restructure(bench, change)}
        >
          <Icon size={17} />
        </ActionIcon>
      ),
  );
}
