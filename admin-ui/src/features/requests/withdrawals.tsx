// The three ways to withdraw: a decision, a request for editing, or a request for good.

import { Text, Textarea } from "@mantine/core";
import { graphql, mutate } from "@/api";
import { FormDialog } from "@/ui/FormDialog";
import { notify } from "@/ui/notify";
import { t } from "./messages";

export interface Withdrawal {
  title: string;
  hint: string;
  success: string;
  danger?: boolean;
  run: (comment: string | null) => Promise<unknown>;
}

const TakeBack = graphql(`
  mutation TakeBack($input: TakeBackTaskInput!) {
    takeBackTask(input: $input) {
      id
    }
  }
`);
const Recall = graphql(`
  mutation Recall($input: RecallInstanceInput!) {
    recallInstance(input: $input) {
      id
    }
  }
`);
const Cancel = graphql(`
  mutation CancelRequest($input: CancelInstanceInput!) {
    cancelInstance(input: $input) {
      id
    }
  }
`);

export const withdrawals = {
  takeBack: (id: string): Withdrawal => ({
    title: t.takeBack,
    hint: t.takeBackHint,
    success: t.takenBack,
    run: (comment) => mutate(TakeBack, { input: { id, comment } }),
  }),
  recall: (id: string): Withdrawal => ({
    title: t.recall,
    hint: t.recallHint,
    success: t.recalled,
    run: (comment) => mutate(Recall, { input: { id, comment } }),
  }),
  cancel: (id: string): Withdrawal => ({
    title: t.cancel,
    hint: t.cancelHint,
    success: t.cancelled,
    danger: true,
    run: (reason) => mutate(Cancel, { input: { id, reason } }),
  }),
};

export function WithdrawalDialog({ withdrawal, onClose }: { withdrawal: Withdrawal; onClose: () => void }) {
  const { title, hint, success, danger, run } = withdrawal;
  const onSubmit = ({ comment }: { comment: string }) => run(comment.trim() || null).then(() => notify(success));
  return (
    <FormDialog title={title} submitLabel={title} initial={{ comment: "" }} {...{ danger, onSubmit, onClose }}>
      {(form) => (
        <>
          <Text size="sm">{hint}</Text>
          <Textarea label={t.comment} autosize minRows={2} data-autofocus {...form.getInputProps("comment")} />
        </>
      )}
    </FormDialog>
  );
}
