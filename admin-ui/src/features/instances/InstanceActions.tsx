// What can be done to an instance as a whole.

import { Button, Text, Textarea } from "@mantine/core";
import { IconTool } from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import { graphql, mutate } from "@/api";
import { ErasureDialog, erasureWords } from "@/features/data/ErasureDialog";
import { address, processAddress } from "@/features/processes/addresses";
import { terms } from "@/features/processes/terms";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { ActionMenu } from "@/ui/Actions";
import { FormDialog } from "@/ui/FormDialog";
import { attempt } from "@/ui/notify";
import { referenceOf } from "./heading";
import { type Instance, isLive } from "./instance";

const t = messages({
  request: ["See the request", "查看申请"],
  repair: ["Repair", "修复"],
  restart: ["Restart from a step", "从某一步重新开始"],
  migrate: ["Move to another version", "迁移到其他版本"],
  suspend: ["Suspend", "暂停"],
  resume: ["Resume", "恢复"],
  cancel: ["Cancel the instance", "取消实例"],
  cancelHint: [
    "It ends, with all that it has called, and its tasks leave every inbox.",
    "实例及其调用的所有实例都将结束，相关任务会从待办中移除。",
  ],
});

const Suspend = graphql(`
  mutation SuspendInstance($id: ID!) {
    suspendInstance(id: $id) {
      id
    }
  }
`);
const Resume = graphql(`
  mutation ResumeInstance($id: ID!) {
    resumeInstance(id: $id) {
      id
    }
  }
`);
const Cancel = graphql(`
  mutation CancelManagedInstance($input: CancelInstanceInput!) {
    cancelInstance(input: $input) {
      id
    }
  }
`);

export function InstanceActions({ instance, operates }: { instance: Instance; operates: boolean }) {
  const { id, rootId, process } = instance;
  const navigate = useNavigate();
  const viewer = useViewer();
  const migrates = viewer.may("MIGRATE", process.key);
  const [live, isResting] = [isLive(instance), instance.status === "SUSPENDED" || instance.quarantined];
  const migration = address(`${processAddress(process.key)}/migrate`, {
    from: process.version,
    plan: JSON.stringify({ instanceIds: [id] }),
  });
  const cancel = (close: () => void) => (
    <FormDialog
      title={t.cancel}
      submitLabel={t.cancel}
      danger
      initial={{ reason: "" }}
      onClose={close}
      onSubmit={({ reason }) => mutate(Cancel, { input: { id, reason: reason || null } })}
    >
      {(form) => (
        <>
          <Text size="sm">{t.cancelHint}</Text>
          <Textarea label={terms.reason} data-autofocus {...form.getInputProps("reason")} />
        </>
      )}
    </FormDialog>
  );
  return (
    <>
      <Button variant="default" component={Link} to={`/requests/${rootId}`}>
        {t.request}
      </Button>
      {operates && (live || id === rootId) && (
        <Button
          variant="default"
          leftSection={<IconTool size={16} />}
          component={Link}
          to={address("/repair", { instance: id, action: live ? null : "RESTART" })}
        >
          {live ? t.repair : t.restart}
        </Button>
      )}
      <ActionMenu
        large
        subject={referenceOf(instance)}
        actions={[
          live && migrates && { label: t.migrate, act: () => navigate(migration) },
          live &&
            operates &&
            !isResting && { label: t.suspend, act: () => attempt(() => mutate(Suspend, { id: rootId })) },
          live &&
            operates &&
            isResting && { label: t.resume, act: () => attempt(() => mutate(Resume, { id: rootId })) },
          live && operates && { label: t.cancel, danger: true, dialog: cancel },
          viewer.isAdmin &&
            id === rootId && {
              label: erasureWords.eraseData,
              danger: true,
              dialog: (close) => (
                <ErasureDialog subject={{ instanceId: id }} name={referenceOf(instance)} onClose={close} />
              ),
            },
        ]}
      />
    </>
  );
}
