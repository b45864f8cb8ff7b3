// The four things of which a tenant has a share: what each is called, and how much of it is used.

import { type ResultOf, graphql } from "@/api";
import { messages } from "@/language";
import type { Tone } from "@/ui/StatusBadge";

export const LARGEST_LIMIT = 2 ** 31 - 1;
const NEARLY_ALL = 0.8;

export const Shares = graphql(`
  fragment Shares on TenantShares {
    requestsPerSecond {
      used
      limit
      defaultLimit
      isDefault
    }
    runningInstances {
      used
      limit
      defaultLimit
      isDefault
    }
    storageMegabytes {
      used
      limit
      defaultLimit
      isDefault
    }
    scriptSecondsPerMinute {
      used
      limit
      defaultLimit
      isDefault
    }
    storageMeasuredAt
  }
`);
export type Shares = ResultOf<typeof Shares>;

export const shareNames = messages({
  runningInstances: ["Running instances", "运行中的实例"],
  storageMegabytes: ["Storage in MB", "存储（MB）"],
  requestsPerSecond: ["Requests a second", "每秒请求数"],
  scriptSecondsPerMinute: ["Script seconds a minute", "每分钟脚本秒数"],
});
export type ShareKind = keyof typeof shareNames;
export const SHARE_KINDS = Object.keys(shareNames) as ShareKind[];

/** None while there is room to spare. */
export function toneOf({ used, limit }: Shares[ShareKind]): Tone | undefined {
  if (used >= limit) return "bad";
  return used >= limit * NEARLY_ALL ? "warning" : undefined;
}
