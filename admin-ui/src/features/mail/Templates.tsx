// The wording of each kind of mail in each language, with a preview as it is typed.

import { NativeSelect, SimpleGrid, Stack, Text, TextInput, Textarea } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { type ResultOf, graphql, mutate, useData } from "@/api";
import { language as spoken, messages } from "@/language";
import { DialogButton } from "@/ui/Actions";
import { choicesOf, oneOf } from "@/ui/choices";
import { deletion } from "@/ui/deletion";
import { FilterBar } from "@/ui/FilterBar";
import { Loaded } from "@/ui/Loaded";
import { SettingsForm } from "@/ui/SettingsForm";
import { useFilters } from "@/ui/useFilters";
import { mailKinds, mailLanguages } from "./kinds";
import { MailView } from "./MailView";

const t = messages({
  kind: ["Kind of mail", "邮件类型"],
  language: ["Language", "语言"],
  edited: ["edited", "已修改"],
  syntax: [
    "Values stand in double braces, as in {{ link }}. In HTML they are escaped.",
    "变量写在双花括号中，例如 {{ link }}。在 HTML 中会自动转义。",
  ],
  subject: ["Subject", "主题"],
  text: ["Plain text", "纯文本"],
  html: ["HTML", "HTML"],
  preview: ["Preview, with sample values", "预览（使用示例数据）"],
  reset: ["Restore the default", "恢复默认"],
  resetHint: ["Your own wording is lost.", "您修改的内容将丢失。"],
});

const TYPING_PAUSE_MS = 400;
const CODE = { input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 12 } };

const List = graphql(`
  query MailTemplates {
    mailTemplates {
      kind
      language
      subject
      text
      html
      edited
    }
  }
`);
const Preview = graphql(`
  query PreviewMailTemplate($input: SetMailTemplateInput!) {
    previewMailTemplate(input: $input) {
      subject
      text
      html
    }
  }
`);
const Save = graphql(`
  mutation SetMailTemplate($input: SetMailTemplateInput!) {
    setMailTemplate(input: $input) {
      edited
    }
  }
`);
const Reset = graphql(`
  mutation ResetMailTemplate($input: ResetMailTemplateInput!) {
    resetMailTemplate(input: $input) {
      subject
      text
      html
    }
  }
`);

type Template = ResultOf<typeof List>["mailTemplates"][number];

function LivePreview({ template }: { template: Omit<Template, "edited"> }) {
  const [settled] = useDebouncedValue(JSON.stringify(template), TYPING_PAUSE_MS);
  const result = useData(Preview, { input: JSON.parse(settled) });
  return (
    <div>
      <Text size="sm" c="dimmed" mb={4}>
        {t.preview}
      </Text>
      <Loaded result={result}>{({ previewMailTemplate }) => <MailView {...previewMailTemplate} />}</Loaded>
    </div>
  );
}

function Editor({ template: { kind, language, edited, ...saved } }: { template: Template }) {
  const [{ initial, resets }, setStart] = useState({ initial: saved, resets: 0 });
  const reset = async () =>
    setStart({ initial: (await mutate(Reset, { input: { kind, language } })).resetMailTemplate, resets: resets + 1 });
  const restore = edited && (
    <DialogButton variant="default" dialog={deletion(mailKinds[kind], t.resetHint, reset, t.reset).dialog}>
      {t.reset}
    </DialogButton>
  );
  return (
    <SettingsForm
      key={resets}
      title={mailKinds[kind]}
      description={t.syntax}
      initial={initial}
      actions={restore}
      onSubmit={({ subject, text, html }) => mutate(Save, { input: { kind, language, subject, text, html } })}
    >
      {({ values: { subject, text, html }, getInputProps: field }) => (
        <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
          <Stack gap="xs">
            <TextInput label={t.subject} required styles={CODE} {...field("subject")} />
            <Textarea label={t.text} required rows={7} resize="vertical" styles={CODE} {...field("text")} />
            <Textarea label={t.html} rows={10} resize="vertical" spellCheck={false} styles={CODE} {...field("html")} />
          </Stack>
          <LivePreview template={{ kind, language, subject, text, html }} />
        </SimpleGrid>
      )}
    </SettingsForm>
  );
}

export function Templates() {
  const [filters, setFilters] = useFilters("kind", "language");
  const language = oneOf(mailLanguages, filters.language) ?? (spoken === "zh" ? "ZH" : "EN");
  return (
    <Loaded result={useData(List, {})}>
      {({ mailTemplates }) => {
        const inLanguage = mailTemplates.filter((each) => each.language === language);
        const template = inLanguage.find(({ kind }) => kind === filters.kind) ?? inLanguage[0];
        const kinds = inLanguage.map(({ kind, edited }) => ({
          value: kind,
          label: mailKinds[kind] + (edited ? ` (${t.edited})` : ""),
        }));
        return (
          <Stack>
            <FilterBar>
              <NativeSelect
                label={t.kind}
                data={kinds}
                value={template.kind}
                onChange={({ target }) => setFilters({ kind: target.value })}
              />
              <NativeSelect
                label={t.language}
                data={choicesOf(mailLanguages)}
                value={language}
                onChange={({ target }) => setFilters({ language: target.value })}
              />
            </FilterBar>
            <Editor key={`${template.kind} ${language}`} template={template} />
          </Stack>
        );
      }}
    </Loaded>
  );
}
