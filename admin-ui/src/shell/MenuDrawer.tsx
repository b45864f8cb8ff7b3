// The whole navigation on a phone. Its code is fetched when it is first opened.

import { Drawer } from "@mantine/core";
import type { ReactNode } from "react";
import { useFocusBack } from "@/ui/useFocusBack";
import { t } from "./messages";
import classes from "./Shell.module.css";

export default function MenuDrawer({ onClose, children }: { onClose: () => void; children: ReactNode }) {
  useFocusBack();
  return (
    <Drawer
      opened
      onClose={onClose}
      title={t.menu}
      position="right"
      size={280}
      classNames={{ content: classes.drawer, header: classes.drawer, body: classes.drawerBody }}
    >
      {children}
    </Drawer>
  );
}
