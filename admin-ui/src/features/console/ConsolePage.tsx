// Runs GraphQL as the signed-in user, with completion and a reference from the server's own schema.

import { json } from "@codemirror/lang-json";
import { Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { Button, SimpleGrid, Stack, Text } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconLink, IconPlayerPlayFilled } from "@tabler/icons-react";
import { graphql as graphqlSupport } from "cm6-graphql";
import { type GraphQLSchema, type IntrospectionQuery, buildClientSchema, getIntrospectionQuery } from "graphql";
import { useEffect, useMemo, useState } from "react";
import { authorizedFetch } from "@/api";
import { messages } from "@/language";
import { CodeEditor } from "@/ui/CodeEditor";
import { attempt } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { Section } from "@/ui/Section";
import { indentJson } from "./indentJson";
import { Reference } from "./Reference";

const t = messages({
  title: ["GraphQL console", "GraphQL 控制台"],
  description: [
    "Runs as you, on real data. Ctrl+Space completes, and Ctrl+Enter runs.",
    "以您的身份操作真实数据。Ctrl+空格补全，Ctrl+回车运行。",
  ],
  run: ["Run", "运行"],
  share: ["Copy link", "复制链接"],
  shared: ["A link to this query is copied.", "已复制此查询的链接。"],
  query: ["Query", "查询"],
  variables: ["Variables", "变量"],
  answer: ["Answer", "结果"],
  badVariables: ['The variables must be JSON, such as {"first": 10}.', '变量必须是 JSON，例如 {"first": 10}。'],
});

const FIRST_QUERY = "{\n  me {\n    username\n    roles\n  }\n}\n";
const JSON_SUPPORT = json();
// The page runs the query on this key, so the editor must not insert a line as well.
const LEAVE_RUN_KEY = Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => true }]));
const VARIABLES_SUPPORT = [JSON_SUPPORT, LEAVE_RUN_KEY];

/** The variables go as they were typed, so that long numbers keep every digit. */
function post(query: string, variables = "") {
  const body = `{"query":${JSON.stringify(query)},"variables":${variables.trim() || "null"}}`;
  return authorizedFetch("/graphql", { method: "POST", headers: { "content-type": "application/json" }, body });
}

function isJson(text: string) {
  try {
    JSON.parse(text.trim() || "null");
    return true;
  } catch {
    return false;
  }
}

export default function ConsolePage() {
  const [query, setQuery] = useState(() => new URLSearchParams(location.hash.slice(1)).get("query") ?? FIRST_QUERY);
  const [variables, setVariables] = useState("");
  const [schema, setSchema] = useState<GraphQLSchema>();
  const [answer, setAnswer] = useState<{ text: string; note: string }>();
  const [isRunning, setRunning] = useState(false);
  const support = useMemo(() => [graphqlSupport(schema), LEAVE_RUN_KEY], [schema]);

  useEffect(() => {
    void attempt(async () => {
      const { data } = (await (await post(getIntrospectionQuery())).json()) as { data: IntrospectionQuery };
      setSchema(buildClientSchema(data));
    });
  }, []);

  async function run() {
    if (isRunning || !isJson(variables)) return;
    setRunning(true);
    await attempt(async () => {
      const began = performance.now();
      const response = await post(query, variables);
      const text = indentJson(await response.text());
      setAnswer({ text, note: `HTTP ${response.status} · ${Math.round(performance.now() - began)} ms` });
    });
    setRunning(false);
  }
  useHotkeys([["mod+Enter", () => void run()]], [], true);

  const link = `${location.origin}/console#${new URLSearchParams({ query })}`;
  const actions = (
    <>
      <Button
        variant="default"
        leftSection={<IconLink size={16} />}
        onClick={() => void attempt(() => navigator.clipboard.writeText(link), t.shared)}
      >
        {t.share}
      </Button>
      <Button leftSection={<IconPlayerPlayFilled size={16} />} loading={isRunning} onClick={() => void run()}>
        {t.run}
      </Button>
    </>
  );
  return (
    <Page title={t.title} description={t.description} actions={actions}>
      <Section>
        <SimpleGrid cols={{ base: 1, md: 2 }}>
          <Stack gap="xs">
            <CodeEditor label={t.query} value={query} onChange={setQuery} extensions={support} height={280} />
            <CodeEditor
              label={t.variables}
              value={variables}
              onChange={setVariables}
              extensions={VARIABLES_SUPPORT}
              height={90}
              error={!isJson(variables) && t.badVariables}
            />
          </Stack>
          <div>
            <CodeEditor label={t.answer} value={answer?.text} extensions={JSON_SUPPORT} height={415} />
            <Text size="xs" c="dimmed" role="status">
              {answer?.note}
            </Text>
          </div>
        </SimpleGrid>
      </Section>
      {schema && <Reference schema={schema} />}
    </Page>
  );
}
