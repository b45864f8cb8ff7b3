import { Group, NativeSelect } from "@mantine/core";
import { IconArrowRight } from "@tabler/icons-react";
import { useVersion } from "@/features/processes/useVersion";
import { messages } from "@/language";
import type { Versions } from "./plan";

const t = messages({ fromVersion: ["From version", "源版本"], toVersion: ["To version", "目标版本"] });

/** Chooses the versions that a migration leads from and to. */
export function VersionPair({ versions, onChange }: { versions: Versions; onChange: (versions: Versions) => void }) {
  const data = useVersion(versions.process).versions;
  const select = (side: keyof typeof t) => (
    <NativeSelect
      aria-label={t[side]}
      data={data}
      value={String(versions[side])}
      onChange={({ target }) => onChange({ ...versions, [side]: Number(target.value) })}
    />
  );
  return (
    <Group gap="xs" wrap="nowrap">
      {select("fromVersion")}
      <IconArrowRight size={16} />
      {select("toVersion")}
    </Group>
  );
}
