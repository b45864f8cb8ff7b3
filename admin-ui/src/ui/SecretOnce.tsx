import { Button, Code, CopyButton, Group, Modal, Stack, Text } from "@mantine/core";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { translate } from "@/language";
import { words } from "./words";

interface Props {
  title: string;
  secret: string;
  onClose: () => void;
  children?: ReactNode;
}

/** A secret that the server will not show again. A stray click does not dismiss it. */
export function SecretOnce({ title, secret, onClose, children }: Props) {
  return (
    <Modal opened title={title} size="lg" onClose={onClose} closeOnClickOutside={false}>
      <Stack>
        <Text size="sm">{translate(["Copy it now. It is shown only this once.", "请立即复制，它只显示这一次。"])}</Text>
        <Code block p="md" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere", userSelect: "all" }}>
          {secret}
        </Code>
        {children}
        <Group justify="flex-end" gap="xs">
          <CopyButton value={secret}>
            {({ copied, copy }) => (
              <Button
                variant="default"
                onClick={copy}
                leftSection={copied ? <IconCheck size={16} /> : <IconCopy size={16} />}
              >
                {copied ? words.copied : words.copy}
              </Button>
            )}
          </CopyButton>
          <Button onClick={onClose}>{words.done}</Button>
        </Group>
      </Stack>
    </Modal>
  );
}
