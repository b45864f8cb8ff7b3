// The tenant's shared rules, each with its versions.

import { StreamLanguage } from "@codemirror/language";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { Button, Modal, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { IconMathFunction, IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { ask, graphql, type ResultOf, useData } from "@/api";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { DialogButton } from "@/ui/Actions";
import { CodeEditor } from "@/ui/CodeEditor";
import { Empty } from "@/ui/Empty";
import { TwoLines } from "@/ui/Facts";
import { FormDialog } from "@/ui/FormDialog";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { nameOf } from "@/ui/Person";
import { formatDateTime } from "@/ui/Time";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { deployFile } from "./table";

const t = messages({
  title: ["Shared rules", "共享规则"],
  description: ["Functions that any model can call by name.", "任何流程模型都可以按名称调用的函数。"],
  rule: ["Rule", "规则"],
  version: ["Version", "版本"],
  published: ["Published", "发布时间"],
  add: ["New rule", "新建规则"],
  open: ["Open", "打开"],
  none: ["No shared rules yet", "还没有共享规则"],
  noneHint: [
    "Write a limit or a formula once, and call it from every process.",
    "限额或公式只写一次，即可在所有流程中调用。",
  ],
  code: ["Rhai code", "Rhai 代码"],
  publish: ["Publish", "发布"],
  taken: ["Another rule has this name.", "此名称已被其他规则使用。"],
  keeps: [
    "A process keeps the rules that it was published with. Publish it again to give it this version.",
    "流程会沿用其发布时的规则。重新发布流程后才会使用此版本。",
  ],
});

const RHAI = StreamLanguage.define(rust);
const blank = (name: string) => `fn ${name || "needs_board"}(amount) {\n    amount > 10000\n}\n`;

const Rules = graphql(`
  query SharedRules($after: String) {
    sharedRules(after: $after) {
      nodes {
        name
        version
        parameters
        description
        deployedAt
        source {
          content
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const Versions = graphql(`
  query RuleVersions($name: String!) {
    sharedRule(name: $name) {
      versions {
        nodes {
          version
          deployedAt
          deployedBy {
            username
            name
          }
          source {
            content
          }
        }
      }
    }
  }
`);

type Rule = ResultOf<typeof Rules>["sharedRules"]["nodes"][number];

function NewRule({ onClose }: { onClose: () => void }) {
  async function create({ name, code }: { name: string; code: string }) {
    if ((await ask(Versions, { name })).sharedRule) throw new Error(t.taken);
    await deployFile(`${name}.rhai`, code);
  }
  return (
    <FormDialog
      title={t.add}
      submitLabel={t.publish}
      size="xl"
      initial={{ name: "", code: blank("") }}
      onSubmit={create}
      onClose={onClose}
    >
      {({ values, setValues, setFieldValue }) => (
        <>
          <TextInput
            label={words.name}
            required
            data-autofocus
            value={values.name}
            onChange={(event) => {
              const name = event.target.value.trim();
              setValues({ name, code: values.code === blank(values.name) ? blank(name) : values.code });
            }}
          />
          <CodeEditor
            label={t.code}
            height={280}
            extensions={RHAI}
            value={values.code}
            onChange={(code) => setFieldValue("code", code)}
          />
        </>
      )}
    </FormDialog>
  );
}

/** Publishing an earlier version's code makes it the next version. */
function RuleDialog({ rule: { name, source }, onClose }: { rule: Rule; onClose: () => void }) {
  const mayPublish = useViewer().mayForAll("DESIGN");
  const [code, setCode] = useState(source.content);
  const versions = useData(Versions, { name }).data?.sharedRule?.versions.nodes ?? [];
  const fields = (
    <Stack>
      <NativeSelect
        label={t.version}
        data={versions.map(({ version, deployedAt, deployedBy }, at) => ({
          value: String(at),
          label: [version, formatDateTime(deployedAt), deployedBy && nameOf(deployedBy)].filter(Boolean).join(" · "),
        }))}
        onChange={(event) => setCode(versions[Number(event.target.value)].source.content)}
      />
      <CodeEditor
        label={t.code}
        height={280}
        extensions={RHAI}
        value={code}
        onChange={mayPublish ? setCode : undefined}
      />
      <Text size="sm" c="dimmed">
        {t.keeps}
      </Text>
    </Stack>
  );
  const shared = { title: name, size: "xl", onClose };
  if (!mayPublish)
    return (
      <Modal opened {...shared}>
        {fields}
      </Modal>
    );
  return (
    <FormDialog {...shared} submitLabel={t.publish} initial={{}} onSubmit={() => deployFile(`${name}.rhai`, code)}>
      {() => fields}
    </FormDialog>
  );
}

export default function RulesPage() {
  const list = usePaged(Rules, {}, (data) => data.sharedRules);
  const [open, setOpen] = useState<Rule>();
  const add = useViewer().mayForAll("DESIGN") && (
    <DialogButton leftSection={<IconPlus size={16} />} dialog={(close) => <NewRule onClose={close} />}>
      {t.add}
    </DialogButton>
  );
  return (
    <Page title={t.title} description={t.description} actions={add}>
      <PagedTable
        list={list}
        empty={<Empty icon={IconMathFunction} title={t.none} hint={t.noneHint} />}
        columns={[
          {
            title: t.rule,
            cell: (rule) => (
              <TwoLines first={`${rule.name}(${rule.parameters.join(", ")})`} second={rule.description} />
            ),
          },
          { title: t.published, desktopOnly: true, cell: ({ deployedAt }) => formatDateTime(deployedAt) },
          { title: t.version, align: "right", cell: ({ version }) => version },
          {
            title: "",
            align: "right",
            cell: (rule) => (
              <Button variant="default" size="xs" aria-label={`${t.open} ${rule.name}`} onClick={() => setOpen(rule)}>
                {t.open}
              </Button>
            ),
          },
        ]}
      />
      {open && <RuleDialog rule={open} onClose={() => setOpen(undefined)} />}
    </Page>
  );
}
