// A bundle as a zip file, and the files of one that was dropped as a zip or a folder.

import { strToU8, unzipSync, zipSync } from "fflate";
import { type Resource, readResource } from "@/features/processes/modelFiles";
import { messages } from "@/language";

const t = messages({
  tooLarge: [
    (megabytes: number) => `A bundle may take ${megabytes} MB, and this one is larger.`,
    (megabytes: number) => `部署包最大为 ${megabytes} MB，此部署包已超出。`,
  ],
  empty: ["These files hold nothing that can be deployed.", "这些文件中没有可部署的内容。"],
});

const MAX_BUNDLE_MEGABYTES = 16;
const PART = /\.(bpmn|bpmn20\.xml|json|form|dmn|rhai)$/i;
/** Hidden files and folders, and what tools leave beside a bundle. */
const CLUTTER = /(^|\/)(\.[^/]|__MACOSX\/|node_modules\/|package(-lock)?\.json$)/;

const belongs = (path: string) => PART.test(path) && !CLUTTER.test(path);

export const zipped = (files: Resource[]) =>
  zipSync(Object.fromEntries(files.map(({ name, content }) => [name, strToU8(content)]))) as Uint8Array<ArrayBuffer>;

export async function readBundle(dropped: (File & { path?: string })[]): Promise<Resource[]> {
  let bytes = 0;
  function admit(path: string, size: number) {
    if (belongs(path)) bytes += size;
    if (bytes > MAX_BUNDLE_MEGABYTES * 2 ** 20) throw new Error(t.tooLarge(MAX_BUNDLE_MEGABYTES));
    return belongs(path);
  }
  const files: File[] = [];
  for (const file of dropped) {
    const path = (file.path ?? file.name).replace(/^\.?\//, "");
    if (/\.zip$/i.test(path)) {
      const archive = new Uint8Array(await file.arrayBuffer());
      const entries = unzipSync(archive, { filter: ({ name, originalSize }) => admit(name, originalSize) });
      for (const [name, content] of Object.entries(entries)) files.push(new File([content.slice()], name));
    } else if (admit(path, file.size)) files.push(new File([file], path));
  }
  if (files.length === 0) throw new Error(t.empty);
  return Promise.all(files.map(readResource));
}
