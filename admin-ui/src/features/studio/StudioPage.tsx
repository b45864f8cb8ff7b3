// Opens a process's draft, or else its latest version, which becomes a draft with the first change.

import { Box, Button, Center, Loader } from "@mantine/core";
import { useEffect, useState } from "react";
import { Link, useParams } from "react-router";
import { ask, graphql } from "@/api";
import { messages } from "@/language";
import { Empty } from "@/ui/Empty";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { Page } from "@/ui/Page";
import { words } from "@/ui/words";
import { Autosave, StoredDraft } from "./draft/autosave";
import { fromFiles } from "./draft/importing";
import { requestForm, startOf } from "./draft/variables";
import { Workbench, WorkbenchContext } from "./draft/workbench";
import { Studio } from "./Studio";

const Latest = graphql(`
  query LatestFiles($key: String!) {
    process(key: $key) {
      version
      resources {
        name
        content
      }
    }
  }
`);

const t = messages({
  missing: ["There is no draft or process with this key", "没有使用此标识的草稿或流程"],
  back: ["Go to the studio", "返回设计器"],
});

async function open(key: string) {
  const { modelDraft: draft } = await ask(StoredDraft, { key });
  const latest = draft ? null : (await ask(Latest, { key })).process;
  const stored = draft ?? latest;
  if (!stored) return null;
  const bench = await Workbench.open(key, (await fromFiles(stored.resources, key)).files);
  // A beginner's first job is the request form.
  if (requestForm(bench)?.components.length === 0) bench.select(startOf(bench));
  return {
    bench,
    autosave: new Autosave(bench, draft?.revision ?? null, draft?.baseVersion ?? latest?.version ?? null),
  };
}

export default function StudioPage() {
  const key = useParams().key!;
  const [opened, setOpened] = useState<Awaited<ReturnType<typeof open>>>();
  const [error, setError] = useState<unknown>();
  useEffect(() => void open(key).then(setOpened, setError), [key]);
  if (opened) {
    return (
      <WorkbenchContext value={opened.bench}>
        <Studio autosave={opened.autosave} />
      </WorkbenchContext>
    );
  }
  if (opened === undefined && !error) {
    return (
      <Center h="50vh">
        <Loader role="status" aria-label={words.loading} />
      </Center>
    );
  }
  return (
    <Box p="xl">
      <Page title={key}>
        <ErrorAlert error={error} onRetry={() => location.reload()} />
        {!error && (
          <Empty
            title={t.missing}
            action={
              <Button component={Link} to="/studio">
                {t.back}
              </Button>
            }
          />
        )}
      </Page>
    </Box>
  );
}
