// Which call activity started each called instance. Only the history knows.

import { useEffect, useState } from "react";
import { ask, graphql } from "@/api";
import { attempt } from "@/ui/notify";

const MAX_HISTORY_PAGES = 20;

const Calls = graphql(`
  query InstanceCalls($id: ID!, $after: String) {
    instance(id: $id) {
      id
      history(first: 1000, after: $after) {
        nodes {
          kind
          instanceId
          elementId
          subjectId
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);

export type Calls = ReadonlyMap<string, string>;

async function readCalls(
  id: string,
  expected: number,
  after: string | null = null,
  calls = new Map<string, string>(),
  page = 1,
): Promise<Calls> {
  const history = (await ask(Calls, { id, after })).instance?.history;
  for (const { kind, instanceId, elementId, subjectId } of history?.nodes ?? []) {
    if (kind === "INSTANCE_CALLED" && instanceId === id && subjectId && elementId) calls.set(subjectId, elementId);
  }
  const goesOn = history?.pageInfo.hasNextPage && calls.size < expected && page < MAX_HISTORY_PAGES;
  return goesOn ? readCalls(id, expected, history.pageInfo.endCursor, calls, page + 1) : calls;
}

/** From the id of each of the `count` instances that this one has called, to the id of its step. */
export function useCalls(id: string, count: number): Calls {
  const [calls, setCalls] = useState<Calls>(new Map());
  useEffect(() => {
    if (count > 0) void attempt(async () => setCalls(await readCalls(id, count)));
  }, [id, count]);
  return calls;
}
