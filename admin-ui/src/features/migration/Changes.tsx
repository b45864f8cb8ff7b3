// The differences between two versions, as a table.

import { Text } from "@mantine/core";
import { messages } from "@/language";
import { Empty } from "@/ui/Empty";
import { TwoLines } from "@/ui/Facts";
import { Rows } from "@/ui/Rows";
import { Tag } from "@/ui/StatusBadge";

export const changeKinds = messages({
  ADDED: ["Added", "新增"],
  CHANGED: ["Changed", "修改"],
  REMOVED: ["Removed", "删除"],
});

const subjects = messages({
  PROCESS: ["Process", "流程"],
  ELEMENT: ["Step", "步骤"],
  FLOW: ["Flow", "连线"],
  CONDITION: ["Condition", "条件"],
  ASSIGNMENT: ["Assignment", "处理人"],
  FORM: ["Form", "表单"],
});

const t = messages({
  what: ["What", "对象"],
  change: ["Change", "变更"],
  before: ["Before", "变更前"],
  after: ["After", "变更后"],
  none: ["These versions do not differ", "这两个版本没有差异"],
});

const TONES = { ADDED: "good", CHANGED: "warning", REMOVED: "bad" } as const;

export type Difference = {
  kind: keyof typeof changeKinds;
  subject: keyof typeof subjects;
  id: string;
  name: string | null;
  property: string | null;
  before: unknown;
  after: unknown;
};

function Value({ value, nameOf }: { value: unknown; nameOf: (id: string) => string }) {
  const text = value === null ? "" : typeof value === "string" ? nameOf(value) : JSON.stringify(value);
  return (
    <Text size="sm" lineClamp={3} maw={320} title={text} style={{ overflowWrap: "anywhere" }}>
      {text}
    </Text>
  );
}

export function Changes({
  differences,
  nameOf = (id) => id,
}: {
  differences: Difference[];
  nameOf?: (id: string) => string;
}) {
  if (differences.length === 0) return <Empty title={t.none} />;
  return (
    <Rows
      items={differences}
      columns={[
        {
          title: t.what,
          cell: ({ id, name, subject, property }) => (
            <TwoLines first={name ?? id} second={[subjects[subject], property].filter(Boolean).join(" · ")} />
          ),
        },
        { title: t.change, cell: ({ kind }) => <Tag tone={TONES[kind]}>{changeKinds[kind]}</Tag> },
        { title: t.before, desktopOnly: true, cell: ({ before }) => <Value value={before} nameOf={nameOf} /> },
        { title: t.after, desktopOnly: true, cell: ({ after }) => <Value value={after} nameOf={nameOf} /> },
      ]}
    />
  );
}
