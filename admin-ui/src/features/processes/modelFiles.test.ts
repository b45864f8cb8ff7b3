import { expect, test } from "vitest";
import { readResource } from "./modelFiles";

const read = async (bytes: number[]) => (await readResource(new File([new Uint8Array(bytes)], "a.bpmn"))).content;
const ascii = (text: string) => [...text].map((character) => character.charCodeAt(0));

test("a file is read in the encoding that it declares or marks", async () => {
  const declaration = `<?xml version="1.0" encoding='GBK'?>`;
  expect(await read([...ascii(declaration), 0xcd, 0xf5])).toBe(`${declaration}王`);
  expect(await read([0xff, 0xfe, 0x8b, 0x73])).toBe("王");
  expect(await read([0xef, 0xbb, 0xbf, ...ascii("{}")])).toBe("{}");
});

test("a file in another encoding is refused, not garbled", async () => {
  await expect(read([...ascii("Gen"), 0xe8, ...ascii("ve")])).rejects.toThrow("a.bpmn is not valid UTF-8");
});
