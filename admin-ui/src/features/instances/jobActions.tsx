// Ends a job by hand, in place of its worker.

import { Text, TextInput } from "@mantine/core";
import { graphql, mutate } from "@/api";
import { messages } from "@/language";
import type { Action } from "@/ui/Actions";
import { FormDialog } from "@/ui/FormDialog";
import { type Assignment, variablesOf } from "./assignments";
import { AssignmentsInput } from "./AssignmentsInput";

const t = messages({
  complete: ["Complete by hand", "手动完成"],
  completeHint: [
    "The instance goes on as if a worker had answered with these variables.",
    "实例将继续运行，就像工作程序返回了这些变量一样。",
  ],
  fail: ["End with a business error", "以业务错误结束"],
  code: ["Error code", "错误代码"],
  codeHint: ["One that the model does not catch becomes an incident.", "模型未捕获的错误会变成故障。"],
  message: ["Message", "错误信息"],
});

const Complete = graphql(`
  mutation CompleteJob($input: CompleteJobInput!) {
    completeJob(input: $input) {
      id
    }
  }
`);
const Throw = graphql(`
  mutation ThrowJobError($input: ThrowJobErrorInput!) {
    throwJobError(input: $input) {
      id
    }
  }
`);

export function jobActions(id: string): Action[] {
  const complete = (close: () => void) => (
    <FormDialog
      title={t.complete}
      submitLabel={t.complete}
      size="lg"
      initial={{ rows: [] as Assignment[] }}
      onClose={close}
      onSubmit={async ({ rows }) => mutate(Complete, { input: { id, variables: variablesOf(rows) } })}
    >
      {(form) => (
        <>
          <Text size="sm">{t.completeHint}</Text>
          <AssignmentsInput {...form.getInputProps("rows")} />
        </>
      )}
    </FormDialog>
  );
  const fail = (close: () => void) => (
    <FormDialog
      title={t.fail}
      submitLabel={t.fail}
      danger
      initial={{ code: "", message: "" }}
      onClose={close}
      onSubmit={({ code, message }) => mutate(Throw, { input: { id, code, message: message || null } })}
    >
      {(form) => (
        <>
          <TextInput label={t.code} description={t.codeHint} required data-autofocus {...form.getInputProps("code")} />
          <TextInput label={t.message} {...form.getInputProps("message")} />
        </>
      )}
    </FormDialog>
  );
  return [
    { label: t.complete, dialog: complete },
    { label: t.fail, dialog: fail },
  ];
}
