// An instance's variables, and the way to change them.

import { Stack, Text } from "@mantine/core";
import { IconPlus, IconVariable } from "@tabler/icons-react";
import { graphql, mutate } from "@/api";
import { messages } from "@/language";
import { DialogButton } from "@/ui/Actions";
import { Empty } from "@/ui/Empty";
import { TwoLines, Verbatim } from "@/ui/Facts";
import { FormDialog } from "@/ui/FormDialog";
import { Rows } from "@/ui/Rows";
import { words } from "@/ui/words";
import { type Assignment, BLANK, assignmentOf, valueKinds, variablesOf } from "./assignments";
import { AssignmentsInput } from "./AssignmentsInput";
import type { Instance } from "./instance";

const t = messages({
  value: ["Value", "值"],
  add: ["Add a variable", "添加变量"],
  change: ["Change variables", "修改变量"],
  none: ["This instance has no variables", "此实例没有变量"],
});

const SetVariables = graphql(`
  mutation SetVariables($input: SetVariablesInput!) {
    setVariables(input: $input) {
      id
    }
  }
`);

export function Variables({ instance, editable }: { instance: Instance; editable: boolean }) {
  const all = Object.entries(instance.variables ?? {}).map(([name, value]) => assignmentOf(name, value));
  const editing = (first: Assignment) => (close: () => void) => (
    <FormDialog
      title={t.change}
      size="lg"
      initial={{ rows: [first] }}
      onClose={close}
      onSubmit={async ({ rows }) =>
        mutate(SetVariables, { input: { instanceId: instance.id, variables: variablesOf(rows) } })
      }
    >
      {(form) => <AssignmentsInput present={instance.variables} {...form.getInputProps("rows")} />}
    </FormDialog>
  );
  return (
    <Stack gap="xs">
      {all.length === 0 ? (
        <Empty icon={IconVariable} title={t.none} />
      ) : (
        <Rows
          items={all}
          columns={[
            { title: words.name, cell: ({ name, kind }) => <TwoLines first={name} second={valueKinds[kind]} /> },
            {
              title: t.value,
              cell: ({ kind, text }) =>
                kind === "json" ? (
                  <Verbatim value={text} />
                ) : (
                  <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
                    {text}
                  </Text>
                ),
            },
            {
              title: "",
              align: "right",
              cell: (row) =>
                editable && (
                  <DialogButton
                    variant="subtle"
                    size="compact-sm"
                    aria-label={`${words.edit} ${row.name}`}
                    dialog={editing(row)}
                  >
                    {words.edit}
                  </DialogButton>
                ),
            },
          ]}
        />
      )}
      {editable && (
        <DialogButton
          variant="default"
          size="xs"
          me="auto"
          leftSection={<IconPlus size={14} />}
          dialog={editing(BLANK)}
        >
          {t.add}
        </DialogButton>
      )}
    </Stack>
  );
}
