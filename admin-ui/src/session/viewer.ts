// Who is signed in, and what they may do. The server decides; the app only hides what would be refused.

import { createContext, use } from "react";
import { graphql, type ResultOf } from "@/api";

export const ViewerQuery = graphql(`
  query Viewer {
    me {
      id
      username
      name
      email
      roles
    }
  }
`);

/** Apart, because the operator belongs to no tenant and is refused this. */
export const MembershipQuery = graphql(`
  query Membership {
    tenant {
      slug
      name
      timeZone
    }
    myPermissions {
      permission
      process
    }
    tables(first: 1) {
      nodes {
        key
      }
    }
  }
`);

type Membership = ResultOf<typeof MembershipQuery>;
export type Permission = Membership["myPermissions"][number]["permission"];
export type Viewer = ReturnType<typeof viewerOf>;

export const PLATFORM: Membership = {
  tenant: { slug: "", name: "", timeZone: "UTC" },
  myPermissions: [],
  tables: { nodes: [] },
};
const IMPLYING_VIEW: Permission[] = ["OPERATE", "MIGRATE"];

export function viewerOf({ me }: ResultOf<typeof ViewerQuery>, { tenant, myPermissions, tables }: Membership) {
  const roles = me.roles ?? [];
  const isOperator = tenant.slug === PLATFORM.tenant.slug;
  const isAdmin = !isOperator && roles.includes("admin");
  const grantsOf = (wanted: Permission) =>
    myPermissions.filter(
      ({ permission }) => permission === wanted || (wanted === "VIEW" && IMPLYING_VIEW.includes(permission)),
    );
  return {
    ...me,
    roles,
    tenant,
    isOperator,
    isAdmin,
    readsTables: tables.nodes.length > 0,
    /** Without a key: for any process at all. */
    may: (wanted: Permission, processKey?: string) =>
      isAdmin || grantsOf(wanted).some(({ process }) => !processKey || !process || process === processKey),
    mayForAll: (wanted: Permission) => isAdmin || grantsOf(wanted).some(({ process }) => !process),
  };
}

export const ViewerContext = createContext<Viewer | null>(null);

export function useViewer() {
  return use(ViewerContext)!;
}
