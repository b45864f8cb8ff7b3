// Outcomes are the model's own words. The usual ones are translated and coloured; the others are only tidied.

import { translate, type Translated } from "@/language";
import { sentence } from "@/ui/ErrorAlert";
import { StatusBadge, Tag, type Status, type Tone } from "@/ui/StatusBadge";

const USUAL: [spelling: RegExp, tone: Tone, command: Translated, result: Translated][] = [
  [/^(approved?|同意|通过|批准)$/i, "good", ["Approve", "同意"], ["Approved", "已同意"]],
  [/^accept(ed)?$/i, "good", ["Accept", "接受"], ["Accepted", "已接受"]],
  [/^(reject(ed)?|拒绝|驳回)$/i, "bad", ["Reject", "拒绝"], ["Rejected", "已拒绝"]],
  [/^(declined?|deny|denied|refused?|不同意)$/i, "bad", ["Decline", "不同意"], ["Declined", "不同意"]],
];

export function describeOutcome(outcome: string): { tone: Tone; command: string; result: string } {
  const usual = USUAL.find(([spelling]) => spelling.test(outcome));
  if (usual) return { tone: usual[1], command: translate(usual[2]), result: translate(usual[3]) };
  const words = sentence(
    outcome.replace(/[_-]+/g, " ").replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`),
  );
  return { tone: "neutral", command: words, result: words };
}

/** The outcome where there is one, since a rejected request is also a completed one. */
export function Standing({ status, outcome }: { status: Status; outcome?: string | null }) {
  if (!outcome) return <StatusBadge status={status} />;
  const { tone, result } = describeOutcome(outcome);
  return <Tag tone={tone}>{result}</Tag>;
}
