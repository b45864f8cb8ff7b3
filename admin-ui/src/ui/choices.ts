// The options of selects: the tenant's processes, roles and departments, and the world's time zones.

import type { TadaDocumentNode } from "gql.tada";
import { useEffect, useState } from "react";
import { ask, graphql } from "@/api";
import { attempt } from "./notify";

/** With pages of 1,000, this is the most departments that a tenant can have. */
const MAX_PAGES = 10;

type Connection<Node> = { nodes: Node[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };

function useAll<Node>(document: TadaDocumentNode<{ list: Connection<Node> }, { after?: string | null }>): Node[] {
  const [all, setAll] = useState<Node[]>([]);
  useEffect(() => {
    void attempt(async () => {
      const nodes: Node[] = [];
      let after: string | null = null;
      for (let page = 0; page < MAX_PAGES; page++) {
        const { list }: { list: Connection<Node> } = await ask(document, { after });
        nodes.push(...list.nodes);
        if (!list.pageInfo.hasNextPage) break;
        after = list.pageInfo.endCursor;
      }
      setAll(nodes);
    });
  }, [document]);
  return all;
}

const ProcessChoices = graphql(`
  query ProcessChoices($after: String) {
    list: processes(first: 1000, after: $after) {
      nodes {
        key
        name
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const RoleChoices = graphql(`
  query RoleChoices($after: String) {
    list: roles(first: 1000, after: $after) {
      nodes {
        name
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const DepartmentChoices = graphql(`
  query DepartmentChoices($after: String) {
    list: departments(first: 1000, after: $after) {
      nodes {
        id
        path
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

export const useProcessChoices = () =>
  useAll(ProcessChoices).map(({ key, name }) => ({ value: key, label: name ?? key }));
export const useRoleChoices = () => useAll(RoleChoices).map(({ name }) => name);
export const useDepartmentChoices = () => useAll(DepartmentChoices).map(({ id, path }) => ({ value: id, label: path }));

/** Browsers list only one name for each zone, which may not be the one in use. */
export const timeZoneChoices = (inUse: string) => [...new Set([inUse, "UTC", ...Intl.supportedValuesOf("timeZone")])];

/** The options for an enum, from its values' names. */
export const choicesOf = (names: Record<string, string>) =>
  Object.entries(names).map(([value, label]) => ({ value, label }));

/** A value from the address, if it is one of an enum's. */
export const oneOf = <Value extends string>(names: Record<Value, unknown>, text: string) =>
  Object.hasOwn(names, text) ? (text as Value) : undefined;
