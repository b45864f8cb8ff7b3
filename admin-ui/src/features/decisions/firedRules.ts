import { messages } from "@/language";

const t = messages({
  rule: [(row: number) => `Rule ${row}`, (row: number) => `规则 ${row}`],
  none: ["No rule", "未命中规则"],
});

/** Those of other decisions than `key`, which it needs, are named with theirs. */
export function describeRules(rules: { decision: string; row: number }[], key: string | null) {
  return (
    rules.map(({ decision, row }) => (decision === key ? t.rule(row) : `${t.rule(row)} (${decision})`)).join(", ") ||
    t.none
  );
}
