// A mail as its reader would see it. Its HTML is shown in a frame that can run and reach nothing.

import { Group, SegmentedControl, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { messages } from "@/language";
import { choicesOf } from "@/ui/choices";
import { Verbatim } from "@/ui/Facts";

const formats = messages({ html: ["HTML", "HTML"], text: ["Plain text", "纯文本"] });

export function MailView({ subject, text, html }: { subject: string; text: string | null; html: string | null }) {
  const [format, setFormat] = useState("html");
  return (
    <Stack gap="xs">
      <Group justify="space-between" gap="xs">
        <Text size="sm" fw={600} flex="1 1 200px">
          {subject}
        </Text>
        {html && text && <SegmentedControl size="xs" data={choicesOf(formats)} value={format} onChange={setFormat} />}
      </Group>
      {html && (format === "html" || !text) ? (
        <iframe
          title={subject}
          sandbox=""
          srcDoc={html}
          height={380}
          style={{ border: "1px solid var(--line)", borderRadius: 8, background: "#fff", colorScheme: "light" }}
        />
      ) : (
        text && <Verbatim value={text} />
      )}
    </Stack>
  );
}
