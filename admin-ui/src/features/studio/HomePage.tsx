// Where a designer begins: templates, drafts, and the published processes.

import { Button, Code, FileButton, SimpleGrid, Text, ThemeIcon, Title, UnstyledButton } from "@mantine/core";
import {
  IconBeach,
  IconFileCertificate,
  IconFileImport,
  IconPencilBolt,
  IconPlus,
  IconReceipt,
  IconShoppingCart,
} from "@tabler/icons-react";
import { useState } from "react";
import { graphql, useData } from "@/api";
import { messages } from "@/language";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { attempt } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Person } from "@/ui/Person";
import { Time } from "@/ui/Time";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { blank, fromFiles, IMPORTABLE, readChosen, renamed } from "./draft/importing";
import { fromTemplate, inLanguage } from "./draft/templates";
import { addressOf, type Beginning, NewDraftDialog } from "./NewDraftDialog";
import classes from "./studio.module.css";

const Templates = graphql(`
  query Templates {
    templates {
      key
      name
      description
      resources {
        name
        content
      }
    }
  }
`);

const Drafts = graphql(`
  query ModelDrafts($after: String) {
    modelDrafts(first: 20, after: $after) {
      nodes {
        key
        name
        baseVersion
        savedAt
        savedBy {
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

const Published = graphql(`
  query PublishedProcesses($after: String) {
    processes(first: 20, after: $after) {
      nodes {
        key
        name
        version
        deployedAt
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

const t = messages({
  title: ["Studio", "设计器"],
  description: [
    "Build a process, prove that every request can finish, and publish it.",
    "搭建流程，证明每个申请都能走完，然后发布。",
  ],
  create: ["New process", "新建流程"],
  import: ["Import", "导入"],
  templates: ["Begin from a template", "从模板开始"],
  drafts: ["Drafts", "草稿"],
  noDrafts: ["No drafts yet", "还没有草稿"],
  noDraftsHint: [
    "Pick a template, import a file, or begin with an empty request form.",
    "选择模板、导入文件，或从一张空白申请表开始。",
  ],
  published: ["Change a published process", "修改已发布的流程"],
  key: ["Key", "标识"],
  base: ["Based on", "基于"],
  never: ["Never published", "尚未发布"],
  version: [(number: number) => `Version ${number}`, (number: number) => `版本 ${number}`],
  latest: ["Latest", "最新版本"],
  since: ["Published", "发布时间"],
  saved: ["Saved", "保存时间"],
  by: ["By", "保存人"],
});

const GALLERY = {
  leave: IconBeach,
  expenses: IconReceipt,
  purchasing: IconShoppingCart,
  contracts: IconFileCertificate,
};

function Gallery({ onPick }: { onPick: (beginning: Beginning) => void }) {
  return (
    <Loaded result={useData(Templates, {})}>
      {({ templates }) => (
        <SimpleGrid cols={{ base: 1, xs: 2, md: 4 }}>
          {Object.entries(GALLERY).map(([key, Icon]) => {
            const template = templates.find((it) => it.key === key);
            if (!template) return null;
            const name = inLanguage(template.name);
            return (
              <UnstyledButton
                key={key}
                className={classes.starter}
                onClick={() =>
                  onPick({ name, suggestedKey: key, files: (...named) => fromTemplate(template, ...named) })
                }
              >
                <ThemeIcon component="span" variant="light" size={40} mb={4}>
                  <Icon size={22} stroke={1.7} />
                </ThemeIcon>
                <Text span fw={600}>
                  {name}
                </Text>
                <Text span size="sm" c="dimmed">
                  {inLanguage(template.description ?? "")}
                </Text>
              </UnstyledButton>
            );
          })}
        </SimpleGrid>
      )}
    </Loaded>
  );
}

export default function HomePage() {
  const [beginning, begin] = useState<Beginning>();
  const drafts = usePaged(Drafts, {}, (data) => data.modelDrafts);
  const published = usePaged(Published, {}, (data) => data.processes, "published");
  const named = [
    { title: words.name, cell: ({ name, key }: { name: string | null; key: string }) => name || key },
    { title: t.key, cell: ({ key }: { key: string }) => <Code>{key}</Code>, desktopOnly: true },
  ];

  async function importFiles(chosen: File[]) {
    const imported = chosen.length > 0 && (await attempt(async () => fromFiles(await readChosen(chosen))));
    if (imported) begin({ ...imported, files: (key, name) => renamed(imported, key, name) });
  }

  const actions = (
    <>
      <FileButton key={String(!beginning)} multiple accept={IMPORTABLE} onChange={importFiles}>
        {(props) => (
          <Button {...props} variant="default" leftSection={<IconFileImport size={16} />}>
            {t.import}
          </Button>
        )}
      </FileButton>
      <Button leftSection={<IconPlus size={16} />} onClick={() => begin({ name: "", files: blank })}>
        {t.create}
      </Button>
    </>
  );
  return (
    <Page title={t.title} description={t.description} actions={actions}>
      <Title order={2}>{t.templates}</Title>
      <Gallery onPick={begin} />
      <Title order={2} mt="sm">
        {t.drafts}
      </Title>
      <PagedTable
        list={drafts}
        empty={<Empty icon={IconPencilBolt} title={t.noDrafts} hint={t.noDraftsHint} />}
        to={({ key }) => addressOf(key)}
        columns={[
          ...named,
          {
            title: t.base,
            cell: ({ baseVersion }) => (baseVersion ? t.version(baseVersion) : t.never),
            desktopOnly: true,
          },
          { title: t.by, cell: ({ savedBy }) => <Person user={savedBy} />, desktopOnly: true },
          { title: t.saved, cell: ({ savedAt }) => <Time at={savedAt} /> },
        ]}
      />
      {Boolean(published.nodes?.length) && (
        <>
          <Title order={2} mt="sm">
            {t.published}
          </Title>
          <PagedTable
            list={published}
            empty={null}
            to={({ key }) => addressOf(key)}
            columns={[
              ...named,
              { title: t.latest, cell: ({ version }) => t.version(version) },
              { title: t.since, cell: ({ deployedAt }) => <Time at={deployedAt} />, desktopOnly: true },
            ]}
          />
        </>
      )}
      {beginning && <NewDraftDialog beginning={beginning} onClose={() => begin(undefined)} />}
    </Page>
  );
}
