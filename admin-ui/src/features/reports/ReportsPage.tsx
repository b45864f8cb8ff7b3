// The requests of one process: filtered, totalled and listed.

import { Select, Stack } from "@mantine/core";
import { IconReportAnalytics } from "@tabler/icons-react";
import { useData } from "@/api";
import { messages } from "@/language";
import { useProcessChoices } from "@/ui/choices";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Section } from "@/ui/Section";
import { Conditions } from "./Conditions";
import { Fields, translated } from "./fields";
import { type Editing, blank, useReport } from "./report";
import { Requests } from "./Requests";
import { Totals } from "./Totals";
import { Views } from "./Views";

const t = messages({
  title: ["Reports", "报表"],
  description: ["A report has only the requests and fields that you may open.", "报表只包含您有权查看的申请和字段。"],
  process: ["Process", "流程"],
  choose: ["Choose a process, or a saved view", "请选择流程或已保存的视图"],
  chooseHint: ["Then filter its requests, add them up and export them.", "然后即可筛选、汇总和导出其申请。"],
});

function Results(editing: Editing) {
  return (
    <Loaded result={useData(Fields, { process: editing.report.process })}>
      {({ reportFields }) => {
        const shared = { ...editing, fields: reportFields.map(translated) };
        return (
          <Stack>
            <Section>
              <Conditions {...shared} />
            </Section>
            <Totals {...shared} />
            <Requests {...shared} />
          </Stack>
        );
      }}
    </Loaded>
  );
}

export default function ReportsPage() {
  const current = useReport();
  const { report, open, change } = current;
  return (
    <Page title={t.title} description={t.description} actions={<Views {...current} />}>
      <Select
        label={t.process}
        maw={{ sm: 360 }}
        searchable
        data={useProcessChoices()}
        value={report.process || null}
        onChange={(process) => process && open(blank(process))}
      />
      {report.process ? (
        <Results key={report.process} report={report} change={change} />
      ) : (
        <Empty icon={IconReportAnalytics} title={t.choose} hint={t.chooseHint} />
      )}
    </Page>
  );
}
