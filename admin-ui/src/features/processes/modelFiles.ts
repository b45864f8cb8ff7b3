// Reads dropped models and forms in whichever encoding they declare.

import { messages } from "@/language";

const t = messages({
  unreadable: [
    (name: string, encoding: string) => `${name} is not valid ${encoding} text. Save it as UTF-8, and drop it again.`,
    (name: string, encoding: string) => `${name} 不是有效的 ${encoding} 文本。请另存为 UTF-8 后重新拖入。`,
  ],
});

const DECLARATION_BYTES = 200;

export type Resource = { name: string; content: string };

export const isDeployable = (name: string) =>
  /\.(bpmn|xml|json|form|dmn|rhai)$/i.test(name) && !/\.(role|mail)\.json$/i.test(name);
export const isBpmn = (name: string) => /\.(bpmn|xml)$/i.test(name);

function encodingOf(bytes: Uint8Array) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "UTF-16LE";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "UTF-16BE";
  const head = String.fromCharCode(...bytes.subarray(0, DECLARATION_BYTES));
  const declared = /^<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)["']/.exec(head)?.[1];
  // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
  return declared && !/^utf-?16/i.test(declared) ? declared : "UTF-8";
}

export async function readResource(file: File): Promise<Resource> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = encodingOf(bytes);
  try {
    return { name: file.name, content: new TextDecoder(encoding, { fatal: true }).decode(bytes) };
  } catch (cause) {
    throw new Error(t.unreadable(file.name, encoding), { cause });
  }
}
