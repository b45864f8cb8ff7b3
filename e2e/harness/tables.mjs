// Tables and workbooks that journeys share, and the requests for their rows.

import { crc32, deflateRawSync } from "node:zlib";
import { all } from "./processes.mjs";

/** @typedef {import("./client.mjs").Client} Client */

export const BALANCES = {
  key: "balances",
  name: "Leave balances",
  columns: [
    { name: "employee", label: "Employee" },
    { name: "days", label: "Days left", type: "number", required: true, min: 0 },
  ],
};

export const SUPPLIERS = {
  key: "suppliers",
  name: "Suppliers",
  columns: [
    { name: "code", label: "Code" },
    { name: "name", label: "Name", required: true },
    { name: "iban", label: "IBAN", unique: true },
    { name: "limit", label: "Credit limit", type: "number" },
    { name: "since", label: "Since", type: "date" },
    { name: "active", label: "Active", type: "boolean", default: true },
    { name: "note", label: "Note" },
  ],
};

/** @param {{ key: string } & Record<string, unknown>} table */
export const tableFile = (table) => ({ [`${table.key}.table.json`]: table });

const REPORT = "created updated unchanged deleted ignoredColumns errors { line column message } rows { values }";

/**
 * @param {Client} client
 * @param {string} table
 * @param {string | Buffer} file
 */
export function importRows(client, table, file, { preview = false, ...options } = {}) {
  const input = { table, base64: Buffer.from(file).toString("base64"), ...options };
  if (!preview) return client.mutate("importTableRows", input, REPORT);
  return client.query(`query($input: ImportTableRowsInput!) { previewTableImport(input: $input) { ${REPORT} } }`, {
    input,
  });
}

/**
 * The values of every row that is found.
 * @param {Client} client
 * @param {string} table
 */
export async function rowsOf(client, table, search = "") {
  const read = (/** @type {string} */ page) =>
    client.query(`{ tableRows(table: "${table}", search: ${JSON.stringify(search)}, ${page} }`);
  return (await all(read, "values")).map((row) => row.values);
}

/**
 * @param {Client} client
 * @param {string} table
 * @param {Record<string, unknown>} values
 */
export const saveRow = (client, table, values, more = {}) =>
  client.mutate("saveTableRow", { table, values, ...more }, "key revision values");

/** @param {Record<string, string | Buffer>} files */
function zip(files) {
  const bytes = (/** @type {number} */ size, /** @type {number[]} */ ...numbers) =>
    Buffer.from(numbers.flatMap((number) => Array.from({ length: size }, (_, at) => (number >>> (8 * at)) & 255)));
  let [body, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, content] of Object.entries(files)) {
    const [name, packed] = [Buffer.from(path), deflateRawSync(content)];
    const sizes = bytes(4, crc32(content), packed.length, Buffer.byteLength(content));
    const header = Buffer.concat([bytes(2, 20, 0, 8, 0, 33), sizes, bytes(2, name.length, 0)]);
    const place = [bytes(2, 0, 0, 0), bytes(4, 0, body.length)];
    directory = Buffer.concat([directory, bytes(4, 0x02014b50), bytes(2, 20), header, ...place, name]);
    body = Buffer.concat([body, bytes(4, 0x04034b50), header, name, packed]);
  }
  const count = Object.keys(files).length;
  const end = [
    bytes(4, 0x06054b50),
    bytes(2, 0, 0, count, count),
    bytes(4, directory.length, body.length),
    bytes(2, 0),
  ];
  return Buffer.concat([body, directory, ...end]);
}

/**
 * A workbook of these sheets. A cell is text, a number, null, `{ date: serial }` or `{ formula, value }`.
 * @param {any[][][]} sheets
 * @param {Record<string, string | Buffer>} otherParts
 */
export function workbook(sheets, otherParts = {}) {
  const office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const cell = (/** @type {any} */ value, /** @type {string} */ at) => {
    if (value === null) return "";
    if (typeof value === "string") return `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
    const formula = value.formula ? `<f>${value.formula}</f>` : "";
    return `<c r="${at}" s="${value.date ? 1 : 0}">${formula}<v>${value.date ?? value.value ?? value}</v></c>`;
  };
  const row = (/** @type {any[]} */ cells, /** @type {number} */ line) =>
    `<row r="${line + 1}">${cells.map((value, at) => cell(value, `${String.fromCharCode(65 + at)}${line + 1}`)).join("")}</row>`;
  const each = (/** @type {(at: number) => string} */ make) => sheets.map((_, at) => make(at + 1)).join("");
  const link = (/** @type {string} */ id, /** @type {string} */ type, /** @type {string} */ target) =>
    `<Relationship Id="${id}" Type="${office}/${type}" Target="${target}"/>`;
  return zip({
    "_rels/.rels": `<Relationships>${link("r", "officeDocument", "xl/workbook.xml")}</Relationships>`,
    "xl/workbook.xml": `<workbook xmlns:r="${office}"><sheets>${each((at) => `<sheet name="S${at}" sheetId="${at}" r:id="r${at}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${each((at) => link(`r${at}`, "worksheet", `worksheets/sheet${at}.xml`))}</Relationships>`,
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
    ...Object.fromEntries(
      sheets.map((rows, at) => [
        `xl/worksheets/sheet${at + 1}.xml`,
        `<worksheet><sheetData>${rows.map(row).join("")}</sheetData></worksheet>`,
      ]),
    ),
    ...otherParts,
  });
}
