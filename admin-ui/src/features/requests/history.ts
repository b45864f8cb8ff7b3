// A request's history, told as what people did.

import { graphql, type ResultOf } from "@/api";
import { messages } from "@/language";
import { nameOf } from "@/ui/Person";
import type { Tone } from "@/ui/StatusBadge";
import { describeOutcome } from "./outcomes";

export const History = graphql(`
  query RequestHistory($id: ID!, $after: String) {
    instance(id: $id) {
      rootId
      initiator {
        username
      }
      history(first: 1000, after: $after) {
        nodes {
          kind
          at
          round
          instanceId
          elementId
          elementName
          detail
          value
          actor {
            username
            name
          }
          onBehalfOf {
            username
            name
          }
          user {
            username
            name
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);

type Request = NonNullable<ResultOf<typeof History>["instance"]>;
export type Entry = Request["history"]["nodes"][number];

const t = messages({
  submitted: ["Submitted", "发起申请"],
  resubmitted: ["Resubmitted", "重新提交"],
  done: ["Done", "已完成"],
  returned: ["Returned", "已退回"],
  returnedTo: [(step: string) => `Returned to “${step}”`, (step: string) => `退回至“${step}”`],
  claimed: ["Claimed", "已认领"],
  transferred: [(who: string) => `Transferred to ${who}`, (who: string) => `转交给 ${who}`],
  released: ["Released", "已释放"],
  overridden: ["Acted as an administrator", "以管理员身份处理"],
  timedOut: [(result: string) => `Timed out: ${result}`, (result: string) => `超时：${result}`],
  counted: [(result: string) => `${result} earlier`, (result: string) => `沿用此前决定：${result}`],
  escalated: ["Escalated", "已升级"],
  delegated: [(who: string) => `Asked ${who} for an opinion`, (who: string) => `征询 ${who} 的意见`],
  opinion: ["Gave an opinion", "已给出意见"],
  advised: [(command: string) => `Advises: ${command}`, (command: string) => `建议：${command}`],
  signerAdded: [(who: string) => `Added ${who} as a signer`, (who: string) => `加签 ${who}`],
  copied: [(who: string) => `Copied to ${who}`, (who: string) => `抄送给 ${who}`],
  commented: ["Commented", "发表评论"],
  nudged: ["Nudged", "催办"],
  recalled: ["Recalled", "已撤回"],
  takenBack: ["Took back the decision", "撤回决定"],
  cancelled: ["Cancelled the request", "撤销申请"],
  migrated: ["Moved it to another version of the process", "迁移到流程的另一版本"],
  repaired: ["Repaired the request", "修复申请"],
  restarted: ["Reopened", "重新开启"],
  suspended: ["Suspended the request", "暂停申请"],
  erased: ["Personal data was erased", "个人数据已擦除"],
  resumed: ["Resumed the request", "恢复申请"],
});

/** A decision has a tone, and stands out. Undefined for the engine's own steps, which the timeline leaves out. */
export function tell(
  entry: Entry,
  { rootId, initiator }: Request,
  names: Map<string | null, string | null>,
): { text: string; tone?: Tone } | undefined {
  const who = nameOf(entry.user);
  const outcome = entry.detail ? describeOutcome(entry.detail) : undefined;
  const result = outcome?.result ?? t.done;
  const isRoot = entry.instanceId === rootId;
  switch (entry.kind) {
    case "INSTANCE_STARTED":
      return isRoot ? { text: t.submitted, tone: "info" } : undefined;
    case "INSTANCE_CANCELLED":
      return isRoot ? { text: t.cancelled } : undefined;
    case "INSTANCE_MIGRATED":
      return isRoot ? { text: t.migrated } : undefined;
    case "INSTANCE_REPAIRED":
      return { text: t.repaired };
    case "INSTANCE_RESTARTED":
      return { text: t.restarted, tone: "warning" };
    case "INSTANCE_SUSPENDED":
      return { text: t.suspended };
    case "INSTANCE_RESUMED":
      return { text: t.resumed };
    case "DATA_ERASED":
      return isRoot ? { text: t.erased } : undefined;
    case "TASK_COMPLETED":
    case "TASK_SIGNED": {
      const isResubmission = !outcome && (entry.round ?? 1) > 1 && entry.actor?.username === initiator?.username;
      return { text: isResubmission ? t.resubmitted : result, tone: outcome?.tone ?? "info" };
    }
    case "TASK_SKIPPED":
      return { text: t.counted(result), tone: outcome?.tone ?? "info" };
    case "TASK_TIMED_OUT":
      return { text: t.timedOut(result), tone: "warning" };
    case "TASK_RETURNED": {
      const target = names.get(entry.detail);
      return { text: target ? t.returnedTo(target) : t.returned, tone: "warning" };
    }
    case "TASK_ASSIGNED":
      return { text: entry.user?.username === entry.actor?.username ? t.claimed : t.transferred(who) };
    case "TASK_RELEASED":
      return { text: t.released };
    case "TASK_OVERRIDDEN":
      return { text: t.overridden };
    case "TASK_ESCALATED":
      return { text: t.escalated, tone: "warning" };
    case "TASK_DELEGATED":
      return { text: t.delegated(who) };
    case "OPINION_GIVEN":
      return { text: outcome ? t.advised(outcome.command) : t.opinion };
    case "SIGNER_ADDED":
      return { text: t.signerAdded(who) };
    case "COPY_SENT":
      return { text: t.copied(who) };
    case "COMMENTED":
      return { text: t.commented };
    case "NUDGED":
      return { text: t.nudged };
    case "RECALLED":
      return { text: t.recalled, tone: "warning" };
    case "TAKEN_BACK":
      return { text: t.takenBack, tone: "warning" };
  }
}

export const wordsOf = (entry: Entry) => (typeof entry.value === "string" ? entry.value : "");
