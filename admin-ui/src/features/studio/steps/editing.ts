// The step list's changes to the open draft.

import { requestForm } from "../draft/variables";
import type { Workbench } from "../draft/workbench";
import { addStep, settle, type StepKind } from "../model/blockEdits";
import type { Slot } from "../model/blocks";
import { type Element, flowsFrom, is } from "../model/bpmn";
import { fieldsOf } from "../model/fields";
import { lockAll } from "../model/permissions";
import { setFormId } from "../model/tasks";
import { names } from "../wording";

/** Selects the element that the change gives, if it gives one. */
export function restructure(bench: Workbench, change: () => Element | void) {
  bench.edit(() => {
    bench.selectedId = change()?.id ?? bench.selectedId;
    settle(bench.process);
  });
}

/** Whoever gets a new step sees the request, and cannot change it. */
export function add(bench: Workbench, slot: Slot, kind: StepKind) {
  restructure(bench, () => {
    const [node, form] = [addStep(slot, kind, names), requestForm(bench)];
    if (form && is(node, "UserTask")) {
      setFormId(node, form.id);
      lockAll(node, fieldsOf(form));
    }
    return is(node, "Gateway") ? flowsFrom(node)[0] : node;
  });
}
