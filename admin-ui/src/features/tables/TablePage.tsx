// One table: its rows, its columns, and the ways in and out.

import { useNavigate, useParams } from "react-router";
import { download, graphql, mutate, useData } from "@/api";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { ActionMenu } from "@/ui/Actions";
import { AddressTabs } from "@/ui/AddressTabs";
import { deletion } from "@/ui/deletion";
import { Missing } from "@/ui/Missing";
import { attempt } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { saveFile } from "@/ui/saveFile";
import { Columns } from "./Columns";
import { Grid } from "./Grid";
import { Import } from "./Import";
import { tableAddress, TableQuery, terms } from "./table";

const t = messages({
  missing: ["There is no such table", "数据表不存在"],
  import: ["Import", "导入"],
  exportAs: [(format: string) => `Export as ${format}`, (format: string) => `导出为 ${format}`],
  definition: ["Download the definition", "下载表结构"],
  deleting: ["The table and all its rows are deleted for good.", "该数据表及其全部数据将被永久删除。"],
});

const Delete = graphql(`
  mutation DeleteTable($key: String!) {
    deleteTable(input: { key: $key })
  }
`);

export default function TablePage() {
  const key = useParams().key!;
  const navigate = useNavigate();
  const mayDesign = useViewer().mayForAll("DESIGN");
  const result = useData(TableQuery, { key });
  const table = result.data?.table;
  const back = { to: "/tables", label: terms.tables };
  if (!table) return <Missing title={key} back={back} result={result} text={t.missing} />;

  const title = table.name ?? key;
  const exporting = (format: string) => ({
    label: t.exportAs(format.toUpperCase()),
    act: () => attempt(() => download(`${tableAddress(key)}/rows.${format}`, `${key}.${format}`)),
  });
  const actions = [
    exporting("xlsx"),
    exporting("csv"),
    mayDesign && { label: t.definition, act: () => saveFile(`${key}.table.json`, table.source.content) },
    mayDesign && deletion(title, t.deleting, () => mutate(Delete, { key }).then(() => navigate("/tables"))),
  ];
  return (
    <Page
      title={title}
      description={`${key} · ${terms.rowCount(table.rowCount)}`}
      back={back}
      actions={<ActionMenu large subject={title} actions={actions} />}
    >
      <AddressTabs
        tabs={[
          { value: "rows", label: terms.rows, content: <Grid table={table} /> },
          table.mayEdit && { value: "import", label: t.import, content: <Import table={table} /> },
          mayDesign && {
            value: "columns",
            label: terms.columns,
            content: <Columns key={table.version} table={table} />,
          },
        ]}
      />
    </Page>
  );
}
