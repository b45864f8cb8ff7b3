// A place to drop files, or to click and choose them.

import { Stack, Text } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import "@mantine/dropzone/styles.css";
import { IconUpload } from "@tabler/icons-react";

type Props = { title: string; hint: string; multiple?: boolean; onFiles: (files: File[]) => void };

export function FileDrop({ title, hint, multiple = false, onFiles }: Props) {
  return (
    <Dropzone onDrop={onFiles} multiple={multiple} useFsAccessApi={false} inputProps={{ "aria-label": title }}>
      <Stack align="center" gap={4} py="lg" ta="center">
        <IconUpload size={32} stroke={1.5} color="var(--mantine-color-dimmed)" />
        <Text fw={500}>{title}</Text>
        <Text size="sm" c="dimmed">
          {hint}
        </Text>
      </Stack>
    </Dropzone>
  );
}
