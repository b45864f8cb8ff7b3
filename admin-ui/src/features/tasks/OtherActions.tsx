// Whatever the server says that the user may do with a task, other than deciding it.

import { Button, Menu } from "@mantine/core";
import {
  IconArrowBackUp,
  IconArrowForward,
  IconDots,
  IconEye,
  IconHandGrab,
  IconHandOff,
  IconMessageQuestion,
  IconUserPlus,
} from "@tabler/icons-react";
import { useState, type ComponentType } from "react";
import { graphql, mutate } from "@/api";
import { attempt } from "@/ui/notify";
import {
  CopyDialog,
  DelegateDialog,
  ReturnDialog,
  SignerDialog,
  TransferDialog,
  type Context,
  type DialogProps,
} from "./dialogs";
import { t } from "./messages";
import type { TaskAction } from "./task";

const Claim = graphql(`
  mutation Claim($id: ID!) {
    claimTask(id: $id) {
      id
    }
  }
`);
const Release = graphql(`
  mutation Release($id: ID!) {
    releaseTask(id: $id) {
      id
    }
  }
`);

export function OtherActions(context: Context) {
  const { id, actions } = context.task;
  const [open, setOpen] = useState<{ Dialog: ComponentType<DialogProps> }>();
  const show = (Dialog: ComponentType<DialogProps>) => () => setOpen({ Dialog });
  const all: [TaskAction[], string, typeof IconEye, () => unknown][] = [
    [["RETURN"], t.return, IconArrowBackUp, show(ReturnDialog)],
    [["CLAIM"], t.claim, IconHandGrab, () => attempt(() => mutate(Claim, { id }), t.claimed)],
    [["RELEASE"], t.release, IconHandOff, () => attempt(() => mutate(Release, { id }), t.released)],
    [["ASSIGN"], t.transfer, IconArrowForward, show(TransferDialog)],
    [["DELEGATE"], t.delegate, IconMessageQuestion, show(DelegateDialog)],
    [["ADD_SIGNER_BEFORE", "ADD_SIGNER_AFTER", "ADD_SIGNER_ALONGSIDE"], t.addSigner, IconUserPlus, show(SignerDialog)],
    [["COPY"], t.copy, IconEye, show(CopyDialog)],
  ];
  const offered = all.filter(([needs]) => needs.some((action) => actions.includes(action)));
  if (offered.length === 0) return null;

  return (
    <>
      {actions.includes("RETURN") && (
        <Button
          variant="default"
          visibleFrom="sm"
          leftSection={<IconArrowBackUp size={16} />}
          onClick={show(ReturnDialog)}
        >
          {t.return}
        </Button>
      )}
      <Menu position="top-end" width={220}>
        <Menu.Target>
          <Button variant="default" ml="auto" px="sm" leftSection={<IconDots size={16} />}>
            {t.more}
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {offered.map(([, label, Icon, onClick]) => (
            <Menu.Item key={label} leftSection={<Icon size={16} />} onClick={onClick}>
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      {open && <open.Dialog {...context} onClose={() => setOpen(undefined)} />}
    </>
  );
}
