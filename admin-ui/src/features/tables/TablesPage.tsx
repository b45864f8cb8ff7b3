// The tables that the viewer may read.

import { TextInput } from "@mantine/core";
import { IconPlus, IconTable } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { ask, graphql } from "@/api";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { DialogButton } from "@/ui/Actions";
import { Empty } from "@/ui/Empty";
import { TwoLines } from "@/ui/Facts";
import { FormDialog } from "@/ui/FormDialog";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { deployTable, nameFor, tableAddress, TableQuery, terms } from "./table";

const t = messages({
  description: [
    "Suppliers, cost centres, balances: data that forms offer and steps keep up to date.",
    "供应商、成本中心、假期余额等：供表单选择，并由流程自动更新的数据。",
  ],
  table: ["Table", "数据表"],
  add: ["New table", "新建数据表"],
  none: ["No tables yet", "还没有数据表"],
  noneHint: ["Make one, and fill it from a spreadsheet.", "新建一个，再从电子表格导入数据。"],
  key: ["Key", "标识"],
  keyHint: ["What scripts and forms call it by. It cannot be changed.", "脚本和表单用它引用此表，创建后不可更改。"],
  taken: ["Another table has this key.", "此标识已被其他数据表使用。"],
  columnsHint: [
    "With commas between them. The first tells the rows apart. You choose their types next.",
    "用逗号分隔。第一列用于区分各行。下一步再选择类型。",
  ],
  example: ["Employee, Days left", "员工, 剩余天数"],
});

const Tables = graphql(`
  query Tables($after: String) {
    tables(after: $after) {
      nodes {
        key
        name
        rowCount
        columns {
          heading
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

function NewTable({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  async function create(typed: { name: string; key: string; columns: string }) {
    const key = typed.key.trim() || nameFor(typed.name);
    if ((await ask(TableQuery, { key })).table) throw new Error(t.taken);
    const labels = typed.columns.split(/[,，、\t]/).flatMap((label) => label.trim() || []);
    const columns = labels.map((label) => ({ name: nameFor(label), label, type: "text" as const }));
    await deployTable({ key, name: typed.name.trim(), keyColumns: [], columns });
    await navigate(`${tableAddress(key)}?tab=columns`);
  }
  return (
    <FormDialog
      title={t.add}
      submitLabel={words.create}
      initial={{ name: "", key: "", columns: "" }}
      onSubmit={create}
      onClose={onClose}
    >
      {(form) => (
        <>
          <TextInput label={words.name} required data-autofocus {...form.getInputProps("name")} />
          <TextInput
            label={t.key}
            description={t.keyHint}
            placeholder={nameFor(form.values.name)}
            {...form.getInputProps("key")}
          />
          <TextInput
            label={terms.columns}
            description={t.columnsHint}
            placeholder={t.example}
            required
            {...form.getInputProps("columns")}
          />
        </>
      )}
    </FormDialog>
  );
}

export default function TablesPage() {
  const list = usePaged(Tables, {}, (data) => data.tables);
  const add = useViewer().mayForAll("DESIGN") && (
    <DialogButton leftSection={<IconPlus size={16} />} dialog={(close) => <NewTable onClose={close} />}>
      {t.add}
    </DialogButton>
  );
  return (
    <Page title={terms.tables} description={t.description} actions={add}>
      <PagedTable
        list={list}
        to={({ key }) => tableAddress(key)}
        empty={<Empty icon={IconTable} title={t.none} hint={t.noneHint} />}
        columns={[
          { title: t.table, cell: ({ key, name }) => <TwoLines first={name ?? key} second={name && key} /> },
          {
            title: terms.columns,
            desktopOnly: true,
            cell: ({ columns }) => columns.map((it) => it.heading).join(", "),
          },
          { title: terms.rows, align: "right", cell: ({ rowCount }) => terms.rowCount(rowCount) },
        ]}
      />
    </Page>
  );
}
