// Spreadsheets on their way to an import.

export const ENCODINGS = [
  "UTF-8",
  "GBK",
  "Big5",
  "Shift_JIS",
  "EUC-KR",
  "windows-1250",
  "windows-1251",
  "windows-1252",
];

export async function base64Of(file: File) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
