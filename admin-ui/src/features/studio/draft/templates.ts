// Makes a draft out of a template, in the designer's language.

import { language, translate } from "@/language";
import { type File, isForm, readForm } from "./files";
import { fromFiles, renamed } from "./importing";
import { CHINESE } from "./templateWords";

export interface Template {
  key: string;
  name?: string | null;
  description?: string | null;
  resources: File[];
}

export const inLanguage = (text: string) => translate([text, Object.hasOwn(CHINESE, text) ? CHINESE[text] : text]);

const WORDED = /("(?:name|documentation|label|dateLabel|text|message)": )("(?:[^"\\]|\\.)*")/g;

function translated(content: string) {
  const replace = (_: string, key: string, text: string) => key + JSON.stringify(inLanguage(JSON.parse(text)));
  return language === "en" ? content : content.replace(WORDED, replace);
}

/** A tenant's forms share their ids, so a copy's forms get ids of their own. */
function withOwnForms(files: File[], templateKey: string, key: string): File[] {
  const ids = files.filter(isForm).flatMap(({ content }) => readForm(content)?.id ?? []);
  const own = (id: string) => `${key}-${id.replace(`${templateKey}-`, "")}`;
  const replace = (all: string, before: string, id: string) => (ids.includes(id) ? `${before}"${own(id)}"` : all);
  return files.map((file) => {
    const naming = isForm(file) ? /("id": )"([^"]+)"/ : /("(?:form|startForm)": |formRef=)"([^"]+)"/g;
    const content = file.content.replace(naming, replace);
    return { name: isForm(file) ? `${readForm(content)?.id}.form` : file.name, content };
  });
}

export async function fromTemplate(template: Template, key: string, name: string): Promise<File[]> {
  const files = template.resources.map(({ name, content }) => ({ name, content: translated(content) }));
  return renamed(await fromFiles(withOwnForms(files, template.key, key)), key, name);
}
