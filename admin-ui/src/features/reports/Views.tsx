// Opening, saving and deleting saved reports.

import { Button, Checkbox, Select, TextInput } from "@mantine/core";
import { useState } from "react";
import { graphql, mutate, useData } from "@/api";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { FormDialog } from "@/ui/FormDialog";
import { words } from "@/ui/words";
import { ReportParts, finished, type useReport } from "./report";

const t = messages({
  views: ["Saved views", "已保存的视图"],
  own: ["Mine", "我的"],
  shared: ["Shared", "共享"],
  save: ["Save view", "保存视图"],
  share: ["Share with all who may view this process", "共享给所有可查看此流程的人"],
  asNew: ["Save as a new view", "另存为新视图"],
  delete: ["Delete view", "删除视图"],
  sure: [(name: string) => `“${name}” goes for all who have it.`, (name: string) => `“${name}”将对所有人删除。`],
});

const ReportViews = graphql(
  `
    query ReportViews {
      reportViews(first: 1000) {
        nodes {
          id
          name
          shared
          editable
          report {
            ...ReportParts
          }
        }
      }
    }
  `,
  [ReportParts],
);
const Save = graphql(`
  mutation SaveReportView($input: SaveReportViewInput!) {
    saveReportView(input: $input) {
      id
    }
  }
`);
const Delete = graphql(`
  mutation DeleteReportView($id: ID!) {
    deleteReportView(id: $id) {
      id
    }
  }
`);

export function Views({ report, viewId, open }: ReturnType<typeof useReport>) {
  const views = useData(ReportViews, {}).data?.reportViews.nodes ?? [];
  const view = views.find(({ id }) => id === viewId);
  const own = view?.editable ? view : undefined;
  const mayShare = useViewer().may("VIEW", report.process);
  const [dialog, setDialog] = useState<"save" | "delete">();
  const close = () => setDialog(undefined);

  const group = (group: string, isShared: boolean) => ({
    group,
    items: views.filter(({ shared }) => shared === isShared).map(({ id, name }) => ({ value: id, label: name })),
  });
  function choose(id: string | null) {
    const chosen = views.find((each) => each.id === id);
    if (chosen) open(chosen.report, chosen.id);
  }
  async function save({ name, shared, asNew }: { name: string; shared: boolean; asNew: boolean }) {
    const input = { id: asNew ? null : own?.id, name, shared: shared && mayShare, report: finished(report) };
    open(report, (await mutate(Save, { input })).saveReportView.id);
  }
  return (
    <>
      {views.length > 0 && (
        <Select
          aria-label={t.views}
          placeholder={t.views}
          searchable
          data={[group(t.own, false), group(t.shared, true)]}
          value={view?.id ?? null}
          onChange={(id) => choose(id ?? viewId)}
        />
      )}
      {own && (
        <Button variant="default" onClick={() => setDialog("delete")}>
          {t.delete}
        </Button>
      )}
      {report.process && <Button onClick={() => setDialog("save")}>{t.save}</Button>}
      {dialog === "save" && (
        <FormDialog
          title={t.save}
          initial={{ name: view?.name ?? "", shared: own?.shared ?? false, asNew: false }}
          onSubmit={save}
          onClose={close}
        >
          {(form) => (
            <>
              <TextInput label={words.name} required data-autofocus {...form.getInputProps("name")} />
              {mayShare && <Checkbox label={t.share} {...form.getInputProps("shared", { type: "checkbox" })} />}
              {own && <Checkbox label={t.asNew} {...form.getInputProps("asNew", { type: "checkbox" })} />}
            </>
          )}
        </FormDialog>
      )}
      {dialog === "delete" && own && (
        <ConfirmDialog
          title={t.delete}
          confirmLabel={words.delete}
          danger
          onConfirm={() => mutate(Delete, { id: own.id }).then(() => open(report))}
          onClose={close}
        >
          {t.sure(own.name)}
        </ConfirmDialog>
      )}
    </>
  );
}
