// Makes a draft's files out of nothing, a template, a published version, or files in any of the three formats.

import { ask, graphql } from "@/api";
import { withLayout } from "@/diagram/layout";
import { readResource } from "@/features/processes/modelFiles";
import { messages } from "@/language";
import { settle } from "../model/blockEdits";
import { layOutBlocks } from "../model/blockLayout";
import { Obstacle, readBlocks } from "../model/blocks";
import { create, type Element, parse, write } from "../model/bpmn";
import { withCommentsOf } from "../model/comments";
import { realId, set } from "../model/settings";
import { APPROVED, setFormId } from "../model/tasks";
import { asJson, deployable, type File, isBpmn, isModel, isScenarios, mainProcess } from "./files";

const MAX_FILE_BYTES = 16 << 20;

export const IMPORTABLE = ".bpmn,.xml,.json,.form";

const Convert = graphql(`
  query ConvertModel($input: ConvertModelInput!) {
    convertModel(input: $input) {
      resources {
        name
        content
      }
      findings {
        severity
        message
      }
    }
  }
`);

const t = messages({
  start: ["Request made", "发起申请"],
  approved: ["Approved", "已通过"],
  oneModel: [
    "Choose one model (.bpmn or .json), together with any of its forms and scenarios.",
    "请选择一个模型文件（.bpmn 或 .json），可同时选择它的表单和场景文件。",
  ],
  noProcess: [(name: string) => `${name} holds no BPMN process.`, (name: string) => `${name} 中没有 BPMN 流程。`],
  unreadable: [(name: string) => `${name} cannot be read as BPMN:`, (name: string) => `无法将 ${name} 读取为 BPMN：`],
  tooLarge: [(name: string) => `${name} is larger than 16 MB.`, (name: string) => `${name} 超过了 16 MB。`],
  leftOut: [(name: string) => `${name} is a process of its own.`, (name: string) => `${name} 是另一个独立的流程。`],
});

export interface Imported {
  files: File[];
  key: string;
  name: string;
  /** What is not in `files`. */
  omissions: string[];
}

export async function convert(resources: File[], to: "BPMN" | "JSON"): Promise<File[]> {
  const { convertModel } = await ask(Convert, { input: { resources: deployable(resources), to } });
  if (convertModel.resources.length > 0) return convertModel.resources;
  const errors = convertModel.findings.filter(({ severity }) => severity === "ERROR");
  throw new Error(errors.map(({ message }) => message).join("; ") || t.oneModel);
}

export async function readChosen(chosen: globalThis.File[]): Promise<File[]> {
  const read = async (file: globalThis.File) => {
    if (file.size > MAX_FILE_BYTES) throw new Error(t.tooLarge(file.name));
    const { name, content } = await readResource(file);
    return { name, content: content.replace(/^(<\?xml[^>]*encoding=["'])[\w-]+/, "$1UTF-8") };
  };
  return Promise.all(chosen.map(read));
}

async function parsed({ name, content }: File, key?: string) {
  const { definitions, unread } = await parse(content).catch((error: Error) => {
    throw new Error(`${t.unreadable(name)} ${error.message}`);
  });
  const process = mainProcess(definitions, key);
  if (!process) throw new Error(t.noProcess(name));
  return { definitions, process, unread };
}

/** Of a file with several state machines, the one called `key` is taken, or else the first. */
export async function fromFiles(given: File[], key?: string): Promise<Imported> {
  const [source, another] = given.filter(isModel);
  if (!source || another) throw new Error(t.oneModel);
  // Forms stay files of their own, so the converter does not get them to embed.
  const models = isBpmn(source) ? [source] : await convert([source], "BPMN");
  const model = models.find(({ name }) => name === `${key}.bpmn`) ?? models[0]!;
  const { definitions, process, unread } = await parsed(model, key);
  const isDrawn = model === source && definitions.diagrams?.some(({ plane }) => plane?.planeElement?.length);
  // The converter's own diagram is plainer than what can be drawn here.
  if (!isDrawn) definitions.diagrams = [];
  const blocks = isDrawn ? undefined : readBlocks(process);
  if (blocks && !(blocks instanceof Obstacle)) layOutBlocks(blocks);

  const content = isDrawn ? model.content : withCommentsOf(model.content, await withLayout(await write(definitions)));
  return {
    files: [{ name: model.name, content }, ...given.filter((file) => file !== source)],
    key: realId(process),
    name: process.name ?? realId(process),
    omissions: [...unread, ...models.filter((other) => other !== model).map(({ name }) => t.leftOut(name))],
  };
}

/** The same draft as another process. */
export async function renamed(imported: Imported, key: string, name: string): Promise<File[]> {
  if (imported.key === key && imported.name === name) return imported.files;
  const [model, ...others] = imported.files;
  const { definitions, process } = await parsed(model, imported.key);
  const isPortable = /^[A-Za-z_][\w.-]*$/.test(key) && !model.content.includes(` id="${key}"`);
  if (isPortable) process.id = key;
  set(process, "stepwell:id", key !== process.id && key);
  process.name = name;
  const starts = (file: File) => ({
    name: `${key}.scenarios.json`,
    content: file.content.replace(/("start"\s*:\s*)("[^"]*")/g, (all, before: string, started: string) =>
      started === JSON.stringify(imported.key) ? before + JSON.stringify(key) : all,
    ),
  });
  const content = withCommentsOf(model.content, await write(definitions));
  return [{ name: `${key}.bpmn`, content }, ...others.map((file) => (isScenarios(file) ? starts(file) : file))];
}

export const emptyForm = (id: string) => ({ id, type: "default", components: [] });

/** Until they are given titles, only their numbers tell requests apart: `SE-2030-0001` for `staff-expenses`. */
function numberPatternFor(key: string) {
  const [first, second] = key.toUpperCase().split(/[-_]+/);
  return `${second ? first[0] + second[0] : first.slice(0, 2)}-{year}-{0000}`;
}

/** A request form that leads straight to the end. */
export async function blank(key: string, name: string): Promise<File[]> {
  const definitions = create("bpmn:Definitions", { id: "_definitions", targetNamespace: "urn:stepwell:processes" });
  const process = create("bpmn:Process", { id: key, name, isExecutable: true }, definitions);
  const inside = (type: string, properties: Partial<Element>) => create(`bpmn:${type}`, properties, process);
  const [start, end] = [
    inside("StartEvent", { id: "_start", name: t.start }),
    inside("EndEvent", { id: "_end", name: t.approved }),
  ];
  definitions.rootElements = [process];
  process.flowElements = [start, end, inside("SequenceFlow", { id: "_first", sourceRef: start, targetRef: end })];
  setFormId(start, `${key}-request`);
  set(end, "stepwell:outcome", APPROVED);
  set(process, "stepwell:number", numberPatternFor(key));
  settle(process);
  return [
    { name: `${key}.bpmn`, content: await write(definitions) },
    { name: `${key}-request.form`, content: asJson(emptyForm(`${key}-request`)) },
  ];
}
