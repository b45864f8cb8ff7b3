// Buttons and menus whose items act at once, or open a dialog.

import { ActionIcon, Button, type ButtonProps, Menu } from "@mantine/core";
import { IconDots } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { messages } from "@/language";

const t = messages({
  actionsFor: [(subject: string) => `Actions for ${subject}`, (subject: string) => `${subject}的操作`],
});

type Dialog = (close: () => void) => ReactNode;
export type Action = { label: string; danger?: boolean; dialog?: Dialog; act?: () => unknown };

export function DialogButton({ dialog, ...button }: ButtonProps & { dialog: Dialog; "aria-label"?: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {isOpen && dialog(() => setOpen(false))}
    </>
  );
}

/** `false` stands for an action that does not apply. With none left, there is no menu. */
export function ActionMenu({
  subject,
  actions,
  large,
}: {
  subject: string;
  actions: (Action | false)[];
  large?: boolean;
}) {
  const [chosen, setChosen] = useState<Action>();
  const offered = actions.filter((action) => action !== false);
  return (
    // Clicks in the menu and its dialogs are not meant for the row that holds it.
    <div role="presentation" style={{ textAlign: "end" }} onClick={(event) => event.stopPropagation()}>
      {offered.length > 0 && (
        <Menu position="bottom-end" withInitialFocusPlaceholder={false}>
          <Menu.Target>
            <ActionIcon
              variant={large ? "default" : "subtle"}
              color="gray"
              size={large ? "input-sm" : "md"}
              aria-label={t.actionsFor(subject)}
            >
              <IconDots size={18} />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            {offered.map((action) => (
              <Menu.Item
                key={action.label}
                color={action.danger ? "red" : undefined}
                onClick={() => (action.act ? action.act() : setChosen(action))}
              >
                {action.label}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      )}
      {chosen?.dialog?.(() => setChosen(undefined))}
    </div>
  );
}
