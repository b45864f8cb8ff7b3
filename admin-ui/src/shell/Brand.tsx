import { Group, Text } from "@mantine/core";
import logo from "./logo.svg";

export function Brand({ caption }: { caption?: string }) {
  return (
    <Group gap={10} wrap="nowrap" miw={0}>
      <img src={logo} alt="" width={32} height={32} />
      <div style={{ minWidth: 0 }}>
        <Text fw={650} fz={caption ? 15 : 20} lh={1.2} lts="-0.01em">
          Stepwell
        </Text>
        {caption && (
          <Text fz="xs" lh={1.3} opacity={0.8} truncate>
            {caption}
          </Text>
        )}
      </div>
    </Group>
  );
}
