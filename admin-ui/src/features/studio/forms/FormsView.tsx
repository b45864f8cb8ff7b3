// The draft's forms: the editor, a preview at phone width, and the permissions of each step.

import { Button, Group, NativeSelect, SegmentedControl } from "@mantine/core";
import { IconForms, IconPlus } from "@tabler/icons-react";
import { lazy, Suspense, useState } from "react";
import { useSearchParams } from "react-router";
import { FormView } from "@/forms/FormView";
import { messages } from "@/language";
import { Empty } from "@/ui/Empty";
import { requestForm } from "../draft/variables";
import { useWorkbench } from "../draft/workbench";
import { stepsShowing } from "../model/permissions";
import classes from "./forms.module.css";
import { addForm, formName } from "./naming";
import { PermissionGrid } from "./PermissionGrid";

const FormEditor = lazy(() => import("./FormEditor"));

const t = messages({
  form: ["Form", "表单"],
  design: ["Design", "设计"],
  preview: ["Phone preview", "手机预览"],
  permissions: ["Field permissions", "字段权限"],
  add: ["New form", "新建表单"],
  remove: ["Delete this unused form", "删除这个未使用的表单"],
  none: ["This process has no form yet", "此流程还没有表单"],
  noneHint: ["Make one, and then choose it on the start or on a task.", "新建表单后，在开始节点或任务上选用它。"],
});

const MODES = ["design", "preview", "permissions"] as const;
const NO_DATA = {};

export default function FormsView() {
  const bench = useWorkbench();
  const [address, setAddress] = useSearchParams();
  const [mode, setMode] = useState<string>(MODES[0]);
  const form = bench.form(address.get("form") ?? "") ?? requestForm(bench) ?? bench.forms[0];
  const open = (id: string) => setAddress({ view: "forms", form: id }, { replace: true });
  const add = (
    <Button
      variant="default"
      size="xs"
      leftSection={<IconPlus size={14} />}
      onClick={() => bench.edit(() => open(addForm(bench)))}
    >
      {t.add}
    </Button>
  );
  if (!form) return <Empty icon={IconForms} title={t.none} hint={t.noneHint} action={add} />;
  return (
    <div className={classes.forms}>
      <Group gap="xs" px="md" py={8} className={classes.bar}>
        <NativeSelect
          aria-label={t.form}
          size="xs"
          value={form.id}
          data={bench.forms.map((it) => ({ value: it.id, label: formName(bench, it) }))}
          onChange={(event) => open(event.target.value)}
        />
        {add}
        {stepsShowing(bench.definitions, form.id).length === 0 && (
          <Button variant="default" size="xs" onClick={() => bench.edit(() => bench.removeForm(form.id))}>
            {t.remove}
          </Button>
        )}
        <SegmentedControl
          size="xs"
          ml="auto"
          value={mode}
          data={MODES.map((value) => ({ value, label: t[value] }))}
          onChange={setMode}
        />
      </Group>
      {mode === "design" && (
        <Suspense>
          <FormEditor formId={form.id} />
        </Suspense>
      )}
      {mode === "preview" && (
        <div className={classes.preview}>
          <section className={classes.phone} aria-label={t.preview}>
            <h2>{bench.process.name}</h2>
            <FormView key={form.id} schema={form} data={NO_DATA} />
          </section>
        </div>
      )}
      {mode === "permissions" && <PermissionGrid form={form} />}
    </div>
  );
}
