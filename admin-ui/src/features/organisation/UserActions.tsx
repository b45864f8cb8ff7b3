// What an administrator can do to one user.

import { Checkbox, List, Modal, PasswordInput, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { type ResultOf, graphql, mutate } from "@/api";
import { ErasureDialog, erasureWords } from "@/features/data/ErasureDialog";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { ActionMenu } from "@/ui/Actions";
import { deletion } from "@/ui/deletion";
import { FormDialog } from "@/ui/FormDialog";
import { attempt, notify } from "@/ui/notify";
import { nameOf } from "@/ui/Person";
import { SecretOnce } from "@/ui/SecretOnce";
import { TextLink } from "@/ui/TextLink";
import { formatDate } from "@/ui/Time";
import { UserPicker } from "@/ui/UserPicker";
import { words } from "@/ui/words";
import { type ManagedUser, UpdateUser } from "./user";
import { UserDialog } from "./UserDialog";

const t = messages({
  invite: ["Invite", "邀请"],
  inviteHint: ["They get a link with which to choose a password.", "对方会得到一个用于设置密码的链接。"],
  sendMail: ["Send the link by email too", "同时通过邮件发送链接"],
  mailed: ["The invitation is on its way.", "邀请邮件已发出。"],
  link: [(until: string) => `Invitation link, valid until ${until}`, (until: string) => `邀请链接（${until}前有效）`],
  setPassword: ["Set password", "设置密码"],
  password: ["New password", "新密码"],
  passwordHint: ["At least 8 characters. They are signed out everywhere.", "至少 8 个字符。该用户的所有会话将退出。"],
  passwordSet: ["The password is set.", "密码已设置。"],
  transfer: ["Transfer tasks", "转交任务"],
  transferHint: [
    "Every open task that only this user could act on goes to someone else.",
    "只有该用户能处理的未完成任务将全部转交给他人。",
  ],
  transferTo: ["To", "转交给"],
  reason: ["Reason", "原因"],
  transferred: [(count: number) => `Tasks transferred: ${count}`, (count: number) => `已转交 ${count} 个任务`],
  refused: ["These tasks stay where they are", "以下任务未能转交"],
  enable: ["Enable", "启用"],
  disable: ["Disable", "停用"],
  disableHint: [
    "They are signed out at once and get no new tasks. Their history stays.",
    "该用户将立即退出登录，且不再收到新任务。历史记录会保留。",
  ],
});

const Invite = graphql(`
  mutation InviteUser($input: InviteUserInput!) {
    inviteUser(input: $input) {
      url
      expiresAt
      mailed
    }
  }
`);
const SetPassword = graphql(`
  mutation SetPassword($input: SetPasswordInput!) {
    setPassword(input: $input) {
      id
    }
  }
`);
const Transfer = graphql(`
  mutation TransferTasks($input: TransferTasksInput!) {
    transferTasks(input: $input) {
      transferred
      refused {
        taskId
        reason
      }
    }
  }
`);

export function UserActions({ user }: { user: ManagedUser }) {
  const { id } = user;
  const isViewer = useViewer().id === id;
  const [invitation, setInvitation] = useState<ResultOf<typeof Invite>["inviteUser"]>();
  const [refused, setRefused] = useState<{ taskId: string; reason: string }[]>([]);
  const titled = (action: string) => `${action}: ${nameOf(user)}`;
  const setEnabled = (enabled: boolean) => mutate(UpdateUser, { input: { id, enabled } });

  const invite = (close: () => void) => (
    <FormDialog
      title={titled(t.invite)}
      submitLabel={t.invite}
      initial={{ sendMail: !!user.email }}
      onClose={close}
      onSubmit={async ({ sendMail }) => {
        const { inviteUser } = await mutate(Invite, { input: { id, sendMail } });
        if (inviteUser.mailed) notify(t.mailed);
        setInvitation(inviteUser);
      }}
    >
      {(form) => (
        <>
          <Text size="sm">{t.inviteHint}</Text>
          <Checkbox
            label={t.sendMail}
            disabled={!user.email}
            {...form.getInputProps("sendMail", { type: "checkbox" })}
          />
        </>
      )}
    </FormDialog>
  );
  const setPassword = (close: () => void) => (
    <FormDialog
      title={titled(t.setPassword)}
      submitLabel={words.save}
      initial={{ password: "" }}
      onClose={close}
      onSubmit={async ({ password }) => {
        await mutate(SetPassword, { input: { userId: id, password } });
        notify(t.passwordSet);
      }}
    >
      {(form) => (
        <PasswordInput
          label={t.password}
          description={t.passwordHint}
          required
          autoComplete="new-password"
          data-autofocus
          {...form.getInputProps("password")}
        />
      )}
    </FormDialog>
  );
  const transfer = (close: () => void) => (
    <FormDialog
      title={titled(t.transfer)}
      submitLabel={t.transfer}
      initial={{ toId: null as string | null, reason: "" }}
      onClose={close}
      onSubmit={async ({ toId, reason }) => {
        const { transferTasks } = await mutate(Transfer, {
          input: { fromId: id, toId: toId ?? "", reason: reason || null },
        });
        notify(t.transferred(transferTasks.transferred));
        setRefused(transferTasks.refused);
      }}
    >
      {(form) => (
        <>
          <Text size="sm">{t.transferHint}</Text>
          <UserPicker
            label={t.transferTo}
            required
            value={form.values.toId}
            onChange={(toId) => form.setFieldValue("toId", toId)}
            error={form.errors.toId}
          />
          <TextInput label={t.reason} {...form.getInputProps("reason")} />
        </>
      )}
    </FormDialog>
  );
  return (
    <>
      <ActionMenu
        subject={user.username}
        actions={[
          { label: words.edit, dialog: (close) => <UserDialog user={user} onClose={close} /> },
          user.enabled && { label: t.invite, dialog: invite },
          { label: t.setPassword, dialog: setPassword },
          { label: t.transfer, dialog: transfer },
          user.enabled
            ? deletion(nameOf(user), t.disableHint, () => setEnabled(false), t.disable)
            : { label: t.enable, act: () => attempt(() => setEnabled(true)) },
          !isViewer && {
            label: erasureWords.erase,
            danger: true,
            dialog: (close) => <ErasureDialog subject={{ userId: id }} name={nameOf(user)} onClose={close} />,
          },
        ]}
      />
      {invitation && (
        <SecretOnce
          title={t.link(formatDate(invitation.expiresAt))}
          secret={invitation.url}
          onClose={() => setInvitation(undefined)}
        />
      )}
      {refused.length > 0 && (
        <Modal opened title={t.refused} onClose={() => setRefused([])}>
          <List size="sm">
            {refused.map(({ taskId, reason }) => (
              <List.Item key={taskId}>
                <TextLink to={`/tasks/${taskId}`}>{reason}</TextLink>
              </List.Item>
            ))}
          </List>
        </Modal>
      )}
    </>
  );
}
