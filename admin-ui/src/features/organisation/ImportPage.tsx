// Imports users from a CSV file or pasted cells, after showing what that would change.

import { Button, Group, Select, SimpleGrid, Stack, Textarea } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconDownload } from "@tabler/icons-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { graphql, mutate, useData } from "@/api";
import { messages } from "@/language";
import { FileDrop } from "@/ui/FileDrop";
import { Loaded } from "@/ui/Loaded";
import { attempt } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { saveFile } from "@/ui/saveFile";
import { Section } from "@/ui/Section";
import { base64Of, ENCODINGS } from "@/ui/uploads";
import { ImportPreview, UserImport } from "./ImportPreview";

const t = messages({
  title: ["Import users", "导入用户"],
  description: [
    "Nothing changes until you have seen the preview. Users who are not in the file stay as they are.",
    "确认预览之前不会有任何更改。文件中没有的用户保持不变。",
  ],
  users: ["Users", "用户"],
  drop: ["Drop a CSV or XLSX file here, or choose one", "将 CSV 或 XLSX 文件拖到这里，或点击选择"],
  dropHint: [
    "It needs a username column. Name, email, roles, manager, department and enabled are optional.",
    "必须有“用户名”列；姓名、邮箱、角色、直属上级、部门和状态可选。",
  ],
  another: ["Drop another file to replace it.", "拖入另一个文件即可替换。"],
  paste: ["Or paste cells from a spreadsheet", "或粘贴表格中的单元格"],
  encoding: ["The file's encoding", "文件编码"],
  sample: ["Sample file", "示例文件"],
  apply: [
    (count: number) => `Import ${count} ${count === 1 ? "user" : "users"}`,
    (count: number) => `导入 ${count} 位用户`,
  ],
  done: ["The users are imported.", "用户已导入。"],
});

const TYPING_PAUSE_MS = 400;
const SAMPLE = `username,name,email,roles,manager,department,enabled
ann,Ann Lee,ann@example.com,"finance, legal",wang,Sales/Europe,yes
wang,Wang Fang,wang@example.com,finance,,Sales,yes
`;

const Preview = graphql(
  `
    query PreviewUserImport($input: ImportUsersInput!) {
      previewUserImport(input: $input) {
        ...UserImport
      }
    }
  `,
  [UserImport],
);
const Import = graphql(`
  mutation ImportUsers($input: ImportUsersInput!) {
    importUsers(input: $input) {
      created
    }
  }
`);

export default function ImportPage() {
  const navigate = useNavigate();
  const [file, setFile] = useState<{ name: string; base64: string }>();
  const [encoding, setEncoding] = useState("UTF-8");
  const [typed, setTyped] = useState("");
  const [text] = useDebouncedValue(typed, TYPING_PAUSE_MS);
  const [isImporting, setImporting] = useState(false);
  const input = file ? { base64: file.base64, encoding: encoding === "UTF-8" ? null : encoding } : { text };
  const hasInput = !!file || !!text.trim();
  const preview = useData(Preview, { input }, { pause: !hasInput || isImporting });

  async function choose([chosen]: File[]) {
    if (!chosen) return;
    setFile({ name: chosen.name, base64: await base64Of(chosen) });
    setTyped("");
  }
  async function apply() {
    setImporting(true);
    await attempt(async () => {
      await mutate(Import, { input });
      await navigate("/users");
    }, t.done);
    setImporting(false);
  }
  const sample = (
    <Button variant="default" leftSection={<IconDownload size={16} />} onClick={() => saveFile("users.csv", SAMPLE)}>
      {t.sample}
    </Button>
  );
  return (
    <Page title={t.title} description={t.description} back={{ to: "/users", label: t.users }} actions={sample}>
      <Section>
        <SimpleGrid cols={{ base: 1, md: 2 }}>
          <Stack gap="xs">
            <FileDrop
              title={file?.name ?? t.drop}
              hint={file ? t.another : t.dropHint}
              onFiles={(files) => void attempt(() => choose(files))}
            />
            {file && (
              <Select
                label={t.encoding}
                data={ENCODINGS}
                value={encoding}
                onChange={(chosen) => chosen && setEncoding(chosen)}
              />
            )}
          </Stack>
          <Textarea
            label={t.paste}
            rows={6}
            placeholder={SAMPLE}
            value={typed}
            onChange={(event) => {
              setTyped(event.target.value);
              setFile(undefined);
            }}
          />
        </SimpleGrid>
      </Section>
      {hasInput && (
        <Loaded result={preview}>
          {({ previewUserImport: planned }) => (
            <>
              <ImportPreview planned={planned} />
              <Group justify="end">
                <Button
                  loading={isImporting}
                  onClick={() => void apply()}
                  disabled={
                    preview.fetching ||
                    typed !== text ||
                    planned.errors.length > 0 ||
                    planned.created + planned.updated === 0
                  }
                >
                  {t.apply(planned.created + planned.updated)}
                </Button>
              </Group>
            </>
          )}
        </Loaded>
      )}
    </Page>
  );
}
