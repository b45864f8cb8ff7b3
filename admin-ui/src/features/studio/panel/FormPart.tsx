// Which form a step shows, and what it may do with each field.

import { Anchor, Group, Text } from "@mantine/core";
import { Link } from "react-router";
import { messages } from "@/language";
import { requestForm } from "../draft/variables";
import { useWorkbench } from "../draft/workbench";
import { FieldList } from "../forms/FieldList";
import { addForm, formName } from "../forms/naming";
import { PermissionChoice } from "../forms/PermissionGrid";
import { type Element, is } from "../model/bpmn";
import { fieldsOf } from "../model/fields";
import { lockAll } from "../model/permissions";
import { formIdOf, setFormId } from "../model/tasks";
import { Choice, Part } from "./controls";

const NEW = " new";

const t = messages({
  form: ["Form", "表单"],
  fields: ["What the requester fills in", "发起人要填写的内容"],
  permissions: ["Form and field permissions", "表单与字段权限"],
  none: ["No form", "无表单"],
  add: ["A new form…", "新建表单…"],
  open: ["Open in the form editor", "在表单编辑器中打开"],
});

export function FormPart({ node }: { node: Element }) {
  const bench = useWorkbench();
  const [form, isStart] = [bench.form(formIdOf(node)), is(node, "StartEvent")];
  const fields = fieldsOf(form);

  function choose(id: string) {
    setFormId(node, id === NEW ? addForm(bench) : id);
    if (!isStart && id === requestForm(bench)?.id) lockAll(node, fieldsOf(bench.form(id)));
  }

  const forms = bench.forms.map((it): [string, string] => [it.id, formName(bench, it)]);
  const choice = (
    <Choice label={t.form} value={formIdOf(node)} options={[["", t.none], ...forms, [NEW, t.add]]} onChange={choose} />
  );
  return (
    <Part title={isStart ? t.fields : t.permissions} isInUse={isStart}>
      {!(isStart && form) && choice}
      {form && isStart && <FieldList form={form} />}
      {!isStart &&
        fields.map((field) => (
          <Group key={field.path} justify="space-between" wrap="nowrap" gap="xs">
            <Text size="sm" truncate pl={field.isColumn ? "sm" : 0}>
              {field.label}
            </Text>
            <PermissionChoice node={node} fields={fields} field={field} />
          </Group>
        ))}
      {form && (
        <Anchor component={Link} size="sm" to={`?${new URLSearchParams({ view: "forms", form: form.id })}`}>
          {t.open}
        </Anchor>
      )}
      {isStart && form && forms.length > 1 && choice}
    </Part>
  );
}
