// Exports all that the tenant has designed, and deploys what another has exported.

import { Button, Checkbox, Group, Stack, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useState } from "react";
import { ApiError, ask, graphql, mutate } from "@/api";
import { Findings } from "@/features/processes/Findings";
import type { Resource } from "@/features/processes/modelFiles";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { FileDrop } from "@/ui/FileDrop";
import { Placeholder } from "@/ui/Loaded";
import { attempt } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { saveFile } from "@/ui/saveFile";
import { Section } from "@/ui/Section";
import { readBundle, zipped } from "./archive";
import { type BundleOutcome, BundleParts, Outcome } from "./Outcome";

const t = messages({
  title: ["Bundles", "部署包"],
  description: ["The way from a test tenant to production.", "用于将测试租户的设计迁移到生产租户。"],
  export: ["Export", "导出"],
  holds: [
    "Processes, forms, decisions, rules, table definitions, roles, mail templates and scenarios, as plain files. Secrets, connections, users and rows stay here.",
    "以普通文件导出流程、表单、决策、规则、数据表定义、角色、邮件模板和场景。密钥、连接、用户和数据行不会导出。",
  ],
  download: ["Download bundle", "下载部署包"],
  import: ["Import", "导入"],
  drop: ["Drop a bundle here, or choose one", "将部署包拖到这里，或点击选择"],
  dropHint: [
    "A .zip file or a folder. Nothing changes until you say so.",
    "支持 .zip 文件或文件夹。确认之前不会有任何更改。",
  ],
  would: ["What would change", "将发生的变更"],
  deployed: ["Deployed", "部署完成"],
  same: ["Nothing would change: this tenant has all of it", "没有变更：此租户已包含全部内容"],
  blocked: ["Nothing can be deployed until this is put right.", "问题解决之前无法部署。"],
  force: [
    "Go on although instances could get stuck. This is audited.",
    "即使实例可能卡住也继续。此操作会记入审计日志。",
  ],
  again: ["Check again", "重新检查"],
  deploy: ["Deploy bundle", "部署"],
});

const Bundle = graphql(`
  query Bundle {
    bundle {
      name
      content
    }
  }
`);
const DeployBundle = graphql(
  `
    mutation DeployBundle($input: DeployBundleInput!) {
      deployBundle(input: $input) {
        ...BundleParts
      }
    }
  `,
  [BundleParts],
);

type Import = { resources: Resource[]; force: boolean; isBusy?: boolean; outcome?: BundleOutcome; error?: unknown };
type Send = (resources: Resource[], force: boolean, dryRun: boolean) => Promise<void>;

function Review({ resources, force, isBusy, outcome, error, send }: Import & { send: Send }) {
  const findings = error instanceof ApiError ? error.findings : [];
  const errors = findings.filter(({ severity }) => severity === "ERROR");
  const isSame = outcome?.changes.length === 0;
  return (
    <Section title={outcome?.changed ? t.deployed : isSame ? t.same : t.would}>
      <Stack>
        {isBusy && <Placeholder />}
        {outcome && <Outcome {...outcome} />}
        {findings.length > 0 ? <Findings findings={findings} /> : <ErrorAlert error={error} />}
        {!isBusy && !outcome?.changed && (
          <Group justify="end">
            {(force || (errors.length > 0 && errors.every(({ forceable }) => forceable))) && (
              <Checkbox label={t.force} checked={force} onChange={() => void send(resources, !force, true)} />
            )}
            {outcome?.blocked && <Text size="sm">{t.blocked}</Text>}
            <Button variant="default" onClick={() => void send(resources, force, true)}>
              {t.again}
            </Button>
            <Button disabled={!outcome || outcome.blocked || isSame} onClick={() => void send(resources, force, false)}>
              {t.deploy}
            </Button>
          </Group>
        )}
      </Stack>
    </Section>
  );
}

export default function BundlesPage() {
  const { tenant } = useViewer();
  const [current, setCurrent] = useState<Import>();
  const save = async () => saveFile(`${tenant?.slug}.zip`, zipped((await ask(Bundle, {})).bundle));
  const send: Send = async (resources, force, dryRun) => {
    const sent = { resources, force, isBusy: true };
    // Other files may have been dropped meanwhile.
    const settle = (result: Partial<Import>) =>
      setCurrent((latest) => (latest === sent ? { resources, force, ...result } : latest));
    setCurrent(sent);
    await mutate(DeployBundle, { input: { resources, force, dryRun } }, { quiet: dryRun }).then(
      (data) => settle({ outcome: data.deployBundle }),
      (error: unknown) => settle({ error }),
    );
  };
  const check = async (files: File[]) => send(await readBundle(files), false, true);
  const downloading = (
    <Button leftSection={<IconDownload size={16} />} onClick={() => void attempt(save)}>
      {t.download}
    </Button>
  );
  return (
    <Page title={t.title} description={t.description}>
      <Section title={t.export} description={t.holds} actions={downloading} />
      <Section title={t.import}>
        <FileDrop multiple title={t.drop} hint={t.dropHint} onFiles={(files) => void attempt(() => check(files))} />
      </Section>
      {current && <Review {...current} send={send} />}
    </Page>
  );
}
