// Every step's permission for every field of a form, in one grid.

import { Table } from "@mantine/core";
import { IconTable } from "@tabler/icons-react";
import { messages } from "@/language";
import { Empty } from "@/ui/Empty";
import { useWorkbench } from "../draft/workbench";
import { allSteps, Obstacle } from "../model/blocks";
import type { Element } from "../model/bpmn";
import { type Field, fieldsOf, type Form } from "../model/fields";
import { type Permission, permissionOf, permit, stepsShowing } from "../model/permissions";
import { titleOf } from "../wording";
import classes from "./forms.module.css";

const t = messages({
  field: ["Field", "字段"],
  edit: ["Can edit", "可编辑"],
  read: ["Read only", "只读"],
  hide: ["Hidden", "隐藏"],
  cell: [
    (field: string, step: string) => `${field} at ${step}`,
    (field: string, step: string) => `${step}中的${field}`,
  ],
  nothing: ["There is nothing to permit yet", "还没有可设置的权限"],
  nothingHint: ["Give the form some fields, and choose it on a step.", "请先为表单添加字段，并在某个步骤中选用它。"],
});

const TONES = { edit: "good", read: "neutral", hide: "bad" };

export function PermissionChoice({ node, fields, field }: { node: Element; fields: Field[]; field: Field }) {
  const bench = useWorkbench();
  const value = permissionOf(node, field);
  return (
    <select
      className={classes.permission}
      data-tone={TONES[value]}
      aria-label={t.cell(field.label, titleOf(node))}
      value={value}
      onChange={({ target }) => bench.edit(() => permit(node, fields, field, target.value as Permission))}
    >
      {(["edit", "read", "hide"] as const).map((permission) => (
        <option key={permission} value={permission}>
          {t[permission]}
        </option>
      ))}
    </select>
  );
}

export function PermissionGrid({ form }: { form: Form }) {
  const bench = useWorkbench();
  const { blocks } = bench;
  const order = blocks instanceof Obstacle ? [] : allSteps(blocks).map(({ node }) => node);
  const steps = stepsShowing(bench.definitions, form.id).toSorted(
    (one, other) => order.indexOf(one) - order.indexOf(other),
  );
  const fields = fieldsOf(form);
  if (steps.length === 0 || fields.length === 0)
    return <Empty icon={IconTable} title={t.nothing} hint={t.nothingHint} />;
  return (
    <div className={classes.grid}>
      <Table stickyHeader verticalSpacing="xs" horizontalSpacing="md">
        <Table.Thead>
          <Table.Tr>
            <Table.Th>{t.field}</Table.Th>
            {steps.map((step) => (
              <Table.Th key={step.id}>{titleOf(step)}</Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {fields.map((field) => (
            <Table.Tr key={field.path}>
              <Table.Th scope="row" fw={500} pl={field.isColumn ? "xl" : undefined}>
                {field.label}
              </Table.Th>
              {steps.map((step) => (
                <Table.Td key={step.id}>
                  <PermissionChoice node={step} fields={fields} field={field} />
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}
