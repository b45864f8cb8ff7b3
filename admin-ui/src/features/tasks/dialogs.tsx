// The dialogs in which a task is returned or handed on.

import { Radio, Stack, Text, Textarea } from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import { graphql, mutate } from "@/api";
import type { useFilling } from "@/forms/useFilling";
import { FormDialog } from "@/ui/FormDialog";
import { notify } from "@/ui/notify";
import { UserPicker, UsersPicker } from "@/ui/UserPicker";
import { t } from "./messages";
import type { Task } from "./task";

export interface Context {
  task: Task;
  /** What the user has already written under the form. */
  comment: string;
  submit: ReturnType<typeof useFilling>["submit"];
  /** For an action that takes the task out of the user's hands. */
  leave: (message: string) => void;
}

export type DialogProps = Context & { onClose: () => void };

const Return = graphql(`
  mutation ReturnTask($input: ReturnTaskInput!) {
    returnTask(input: $input) {
      id
    }
  }
`);
const Transfer = graphql(`
  mutation TransferTask($input: AssignTaskInput!) {
    assignTask(input: $input) {
      id
    }
  }
`);
const Delegate = graphql(`
  mutation DelegateTask($input: DelegateTaskInput!) {
    delegateTask(input: $input) {
      id
    }
  }
`);
const AddSigner = graphql(`
  mutation AddSigner($input: AddSignerInput!) {
    addSigner(input: $input) {
      id
    }
  }
`);
const Copy = graphql(`
  mutation CopyTask($input: CopyTaskInput!) {
    copyTask(input: $input) {
      id
    }
  }
`);

const POSITIONS = [
  ["BEFORE", t.before, t.beforeHint],
  ["AFTER", t.after, t.afterHint],
  ["ALONGSIDE", t.alongside, t.alongsideHint],
] as const;

const chosen = (value: string | string[] | null) => (value?.length ? null : t.required);
const orNull = (text: string) => text.trim() || null;

function commentBox(form: Pick<UseFormReturnType<{ comment: string }>, "getInputProps">, label = t.comment) {
  return <Textarea label={label} autosize minRows={2} {...form.getInputProps("comment")} />;
}

export function ReturnDialog({ task: { id, returnTargets }, comment, leave, onClose }: DialogProps) {
  return (
    <FormDialog
      title={t.returnTitle}
      submitLabel={t.return}
      initial={{ to: returnTargets[0]?.elementId, comment }}
      onSubmit={({ to, comment }) =>
        mutate(Return, { input: { id, to, comment: orNull(comment) } }).then(() => leave(t.returned))
      }
      onClose={onClose}
    >
      {(form) => (
        <>
          <Text size="sm">{t.returnHint}</Text>
          <Radio.Group label={t.returnTo} {...form.getInputProps("to")}>
            <Stack gap="xs" mt={6}>
              {returnTargets.map(({ elementId, name }, at) => (
                <Radio
                  key={elementId}
                  value={elementId}
                  label={name || (at === returnTargets.length - 1 ? t.requester : elementId)}
                />
              ))}
            </Stack>
          </Radio.Group>
          {commentBox(form, t.returnWhy)}
        </>
      )}
    </FormDialog>
  );
}

interface HandOver {
  title: string;
  hint: string;
  /** The input's field that names the colleague, on which the server's objections arrive. */
  field: "assigneeId" | "userId";
  run: (userId: string, comment: string | null) => Promise<unknown>;
}

function HandOverDialog({ title, hint, field, run, comment, onClose }: DialogProps & HandOver) {
  const initial: Record<string, string> = { [field]: "", comment };
  return (
    <FormDialog
      title={title}
      submitLabel={title}
      initial={initial}
      validate={{ [field]: chosen }}
      onSubmit={(values) => run(values[field], orNull(values.comment))}
      onClose={onClose}
    >
      {(form) => (
        <>
          <Text size="sm">{hint}</Text>
          <UserPicker label={t.colleague} {...form.getInputProps(field)} />
          {commentBox(form)}
        </>
      )}
    </FormDialog>
  );
}

export function TransferDialog(props: DialogProps) {
  const run: HandOver["run"] = (assigneeId, reason) =>
    mutate(Transfer, { input: { id: props.task.id, assigneeId, reason } }).then(() => props.leave(t.transferred));
  return <HandOverDialog {...props} title={t.transfer} hint={t.transferHint} field="assigneeId" run={run} />;
}

export function DelegateDialog(props: DialogProps) {
  const run: HandOver["run"] = (userId, comment) =>
    mutate(Delegate, { input: { id: props.task.id, userId, comment } }).then(() => props.leave(t.delegated));
  return <HandOverDialog {...props} title={t.delegate} hint={t.delegateHint} field="userId" run={run} />;
}

export function SignerDialog({ task, comment, submit, leave, onClose }: DialogProps) {
  const positions = POSITIONS.filter(([position]) => task.actions.includes(`ADD_SIGNER_${position}`));
  const initial = { userId: "", position: positions[0]?.[0], comment };

  async function add({ userId, position, comment }: typeof initial) {
    const input = { id: task.id, userId, position, comment: orNull(comment) };
    if (position === "AFTER")
      await submit((variables) =>
        mutate(AddSigner, { input: { ...input, variables, outcome: task.approvingOutcome } }),
      );
    else await mutate(AddSigner, { input });
    (position === "ALONGSIDE" ? notify : leave)(t.signerAdded);
  }

  return (
    <FormDialog
      title={t.addSigner}
      submitLabel={t.addSigner}
      initial={initial}
      validate={{ userId: chosen }}
      onSubmit={add}
      onClose={onClose}
    >
      {(form) => (
        <>
          <UserPicker label={t.colleague} {...form.getInputProps("userId")} />
          <Radio.Group label={t.when} {...form.getInputProps("position")}>
            <Stack gap="xs" mt={6}>
              {positions.map(([value, label, description]) => (
                <Radio key={value} {...{ value, label, description }} />
              ))}
            </Stack>
          </Radio.Group>
          {commentBox(form)}
        </>
      )}
    </FormDialog>
  );
}

export function CopyDialog({ task: { id }, onClose }: DialogProps) {
  return (
    <FormDialog
      title={t.copy}
      submitLabel={t.copy}
      initial={{ userIds: [] as string[], comment: "" }}
      validate={{ userIds: chosen }}
      onSubmit={({ userIds, comment }) =>
        mutate(Copy, { input: { id, userIds, comment: orNull(comment) } }).then(() => notify(t.copied))
      }
      onClose={onClose}
    >
      {(form) => (
        <>
          <Text size="sm">{t.copyHint}</Text>
          <UsersPicker label={t.colleagues} {...form.getInputProps("userIds")} />
          {commentBox(form)}
        </>
      )}
    </FormDialog>
  );
}
