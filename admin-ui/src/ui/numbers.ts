// Reads a number as people type or paste it.

const PLAIN = /^\d*\.?\d*$/;
/** `1,234,567.89`, or India's `12,34,567.89`. */
const GROUPED_BY_COMMAS = /^[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$/;
/** `12,50`, `1.234,56` or `1.234.567`. */
const DECIMAL_COMMA = /^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?$/;

function ungrouped(text: string) {
  if (PLAIN.test(text)) return text;
  if (GROUPED_BY_COMMAS.test(text)) return text.replaceAll(",", "");
  return DECIMAL_COMMA.test(text) ? text.replaceAll(".", "").replace(",", ".") : "";
}

/** Gives digits such as `-1234.5`, an empty text for an empty box, and nothing for what is no number. */
export function readNumber(typed: string): string | undefined {
  if (!typed.trim()) return "";
  const text = typed
    .normalize("NFKC")
    .replace(/[\s'’\p{Sc}]/gu, "")
    .replaceAll("。", ".");
  const [whole, fraction] = ungrouped(text.replace(/^[-−+]/, "")).split(".");
  if (!whole && !fraction) return undefined;
  return (/^[-−]/.test(text) ? "-" : "") + (whole.replace(/^0+/, "") || "0") + (fraction ? `.${fraction}` : "");
}
