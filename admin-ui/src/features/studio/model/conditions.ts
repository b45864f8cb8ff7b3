// A condition as rows of field, operator and value, and the Rhai that says the same.

import type { Field, FieldKind } from "./fields";

export type Operator = "==" | "!=" | ">" | ">=" | "<" | "<=" | "contains" | "lacks";

export interface Test {
  path: string;
  operator: Operator;
  /** As typed or picked: `1000`, `true`, `2030-01-31`, or any text. */
  value: string;
}

export interface Condition {
  joiner: "&&" | "||";
  tests: Test[];
}

export const OPERATORS: Record<FieldKind, Operator[]> = {
  number: [">", ">=", "<", "<=", "==", "!="],
  date: [">", ">=", "<", "<=", "==", "!="],
  text: ["==", "!=", "contains", "lacks"],
  choice: ["==", "!="],
  choices: ["contains", "lacks"],
  boolean: ["=="],
  other: [],
};

/** What an empty field counts as. An empty number or date passes no test. */
const WHEN_EMPTY: Partial<Record<FieldKind, string>> = { text: '""', choice: '""', choices: "[]", boolean: "false" };

const NUMBER = /^-?\d+(\.\d+)?$/;
const TEXT = String.raw`"(?:[^"\\]|\\["\\n]|\\u[0-9a-f]{4})*"`;
const RESERVED = new Set(
  `as async await break call case catch const continue curry debug default do else eval exit export false fn Fn for global go
  goto if import in is is_def_fn is_def_var is_shared let loop match module new nil null package print private protected public
  return shared spawn static super switch sync this thread throw true try type_of until use var void while with yield`.split(
    /\s+/,
  ),
);

export const isPlainName = (name: string) => /^_*\p{L}[\p{L}\p{N}_]*$/u.test(name) && !RESERVED.has(name);

/** A dollar or hash is escaped too, so that no part of the text can be taken for `${…}`. */
export function quote(text: string): string {
  const escape = (character: string) =>
    ({ '"': '\\"', "\\": "\\\\", "\n": "\\n" })[character] ??
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `"${text.replace(/\p{Cs}/gu, "\ufffd").replace(/["\\\p{Cc}\u2028\u2029\ufffe\uffff]|[$#](?=\{)/gu, escape)}"`;
}

function access(path: string): string {
  const [first = "", ...rest] = path.split(".");
  const variable = isPlainName(first) ? first : `get_var(${quote(first)}, ())`;
  return variable + rest.map((name) => (isPlainName(name) ? `.${name}` : `[${quote(name)}]`)).join("");
}

function literal({ kind }: Field, value: string): string | undefined {
  if (kind === "number") return NUMBER.test(value) ? value : undefined;
  if (kind === "boolean") return String(value === "true");
  if (kind === "date") return /^\d{4}-\d\d-\d\d$/.test(value) ? `date(${quote(value)})` : undefined;
  return quote(value);
}

function testToRhai({ operator, value }: Test, field: Field): string | undefined {
  const [variable, right, empty] = [access(field.path), literal(field, value), WHEN_EMPTY[field.kind]];
  if (right === undefined) return undefined;
  const left = field.isAlwaysSet || !empty ? variable : `(${variable} ?? ${empty})`;
  if (operator === "contains" || operator === "lacks")
    return `${operator === "lacks" ? "!" : ""}${left}.contains(${right})`;
  const comparison = `${left} ${operator} ${right}`;
  return field.isAlwaysSet || empty ? comparison : `((${variable} ?? ()) != () && ${comparison})`;
}

/** Rows that are not filled in yet are left out. */
export function toRhai({ joiner, tests }: Condition, fields: Field[]): string {
  const written = tests.flatMap((test) => {
    const field = fields.find(({ path }) => path === test.path);
    return (field && testToRhai(test, field)) ?? [];
  });
  return written.join(` ${joiner} `);
}

function splitAtJoiners(code: string) {
  const [clauses, joiners] = [[""], new Set<string>()];
  let depth = 0;
  for (const [token] of code.matchAll(new RegExp(`${TEXT}|&&|\\|\\||.`, "gs"))) {
    depth += Number(token === "(") - Number(token === ")");
    if (depth === 0 && (token === "&&" || token === "||")) {
      joiners.add(token);
      clauses.push("");
    } else clauses[clauses.length - 1] += token;
  }
  return { clauses, joiners };
}

const compact = (code: string) => code.replace(new RegExp(`(${TEXT})|\\s+`, "g"), "$1");

/** Guesses the value, and accepts a field and an operator only if they write the very same code. */
function testFromRhai(clause: string, fields: Field[]): Test | undefined {
  const code = compact(clause);
  const last = [...code.matchAll(new RegExp(`${TEXT}|-?[\\d.]*\\d|true|false`, "g"))].at(-1)?.[0];
  if (last === undefined) return undefined;
  const value: string = last.startsWith('"') ? JSON.parse(last.replace(/\p{Cc}/gu, "")) : last;
  for (const field of fields) {
    for (const operator of OPERATORS[field.kind]) {
      const test = { path: field.path, operator, value };
      if ([true, false].some((isAlwaysSet) => compact(testToRhai(test, { ...field, isAlwaysSet }) ?? "") === code))
        return test;
    }
  }
  return undefined;
}

/** Gives nothing for code that says more than rows can. */
export function fromRhai(code: string, fields: Field[]): Condition | undefined {
  if (!code.trim()) return { joiner: "&&", tests: [] };
  const { clauses, joiners } = splitAtJoiners(code);
  const tests = clauses.map((clause) => testFromRhai(clause, fields));
  if (joiners.size > 1 || !tests.every((test) => test !== undefined)) return undefined;
  return { joiner: joiners.has("||") ? "||" : "&&", tests };
}
