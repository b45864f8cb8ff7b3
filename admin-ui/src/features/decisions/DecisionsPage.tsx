import { Modal, TextInput } from "@mantine/core";
import { IconFileImport, IconPlus, IconTableOptions } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { ask, graphql } from "@/api";
import { decisionAddress } from "@/features/processes/addresses";
import { type Resource, readResource } from "@/features/processes/modelFiles";
import { nameOfProcess, terms } from "@/features/processes/terms";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { DialogButton } from "@/ui/Actions";
import { Empty } from "@/ui/Empty";
import { TwoLines } from "@/ui/Facts";
import { FileDrop } from "@/ui/FileDrop";
import { FormDialog } from "@/ui/FormDialog";
import { attempt } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { nameOf } from "@/ui/Person";
import { formatRelative } from "@/ui/Time";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { decisionKeys, newDecision } from "./dmn";

const t = messages({
  description: [
    "Tables of rules that steps and scripts ask. They change without touching a diagram.",
    "供步骤和脚本调用的规则表。修改规则无需改动流程图。",
  ],
  decision: ["Decision", "决策"],
  add: ["New decision", "新建决策"],
  key: ["Key", "标识"],
  keyHint: ["What steps and scripts call it by, such as approver.", "步骤和脚本通过它来调用，例如 approver。"],
  badKey: ["Use letters, digits, - and _, and begin with a letter.", "请使用字母、数字、- 和 _，并以字母开头。"],
  keyInUse: ["A decision with this key exists already.", "已存在使用此标识的决策。"],
  import: ["Import", "导入"],
  drop: ["Drop a DMN file here, or choose one", "将 DMN 文件拖到这里，或点击选择"],
  dropHint: [
    "It opens in the editor. Nothing changes until you publish it.",
    "文件会在编辑器中打开，发布之前不会有任何更改。",
  ],
  notDmn: [(name: string) => `${name} holds no DMN decision.`, (name: string) => `${name} 中没有 DMN 决策。`],
  published: ["Last published", "最近发布"],
  none: ["No decisions yet", "还没有决策"],
  noneHint: [
    "Keep rules such as who approves which amount in a table, or bring DMN files from Camunda or Flowable.",
    "可以把“多大金额由谁审批”之类的规则放进表格，也可以导入 Camunda 或 Flowable 的 DMN 文件。",
  ],
});

const Decisions = graphql(`
  query Decisions($after: String) {
    decisions(first: 25, after: $after) {
      nodes {
        key
        name
        version
        deployedAt
        deployedBy {
          id
          username
          name
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const Existing = graphql(`
  query ExistingDecision($key: String!) {
    decision(key: $key) {
      version
    }
  }
`);

const KEY = /^[A-Za-z][\w-]*$/;

function Beginnings() {
  const navigate = useNavigate();
  const edit = async (key: string, file: Resource) => navigate(decisionAddress(key), { state: { file } });

  async function create({ key, name }: { key: string; name: string }) {
    if ((await ask(Existing, { key })).decision) throw new Error(t.keyInUse);
    await edit(key, { name: `${key}.dmn`, content: newDecision(key, name) });
  }
  async function open([dropped]: File[]) {
    const file = await readResource(dropped);
    const [key] = decisionKeys(file.content);
    if (!key) throw new Error(t.notDmn(file.name));
    await edit(key, file);
  }
  const importing = (close: () => void) => (
    <Modal opened title={t.import} onClose={close}>
      <FileDrop title={t.drop} hint={t.dropHint} onFiles={(files) => void attempt(() => open(files))} />
    </Modal>
  );
  const creating = (close: () => void) => (
    <FormDialog
      title={t.add}
      submitLabel={words.create}
      initial={{ name: "", key: "" }}
      validate={{ key: (key) => (KEY.test(key) ? null : t.badKey) }}
      onSubmit={create}
      onClose={close}
    >
      {(form) => (
        <>
          <TextInput label={words.name} required data-autofocus {...form.getInputProps("name")} />
          <TextInput label={t.key} description={t.keyHint} required {...form.getInputProps("key")} />
        </>
      )}
    </FormDialog>
  );
  return (
    <>
      <DialogButton variant="default" leftSection={<IconFileImport size={16} />} dialog={importing}>
        {t.import}
      </DialogButton>
      <DialogButton leftSection={<IconPlus size={16} />} dialog={creating}>
        {t.add}
      </DialogButton>
    </>
  );
}

export default function DecisionsPage() {
  const list = usePaged(Decisions, {}, (data) => data.decisions);
  return (
    <Page
      title={terms.decisions}
      description={t.description}
      actions={useViewer().mayForAll("DESIGN") && <Beginnings />}
    >
      <PagedTable
        list={list}
        to={({ key }) => decisionAddress(key)}
        empty={<Empty icon={IconTableOptions} title={t.none} hint={t.noneHint} />}
        columns={[
          {
            title: t.decision,
            cell: (decision) => <TwoLines first={nameOfProcess(decision)} second={decision.name && decision.key} />,
          },
          {
            title: t.published,
            desktopOnly: true,
            cell: ({ deployedAt, deployedBy }) =>
              [formatRelative(deployedAt), deployedBy && nameOf(deployedBy)].filter(Boolean).join(" · "),
          },
          { title: terms.version, align: "right", cell: ({ version }) => version },
        ]}
      />
    </Page>
  );
}
