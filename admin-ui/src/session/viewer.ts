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
    tenant {
      slug
      name
      timeZone
    }
  }
`);

/** Apart, because the operator has no processes and is refused this. */
export const GrantsQuery = graphql(`
  query Grants {
    myPermissions {
      permission
      process
    }
  }
`);

type Grants = ResultOf<typeof GrantsQuery>["myPermissions"];
export type Permission = Grants[number]["permission"];
export type Viewer = ReturnType<typeof viewerOf>;

const PLATFORM_SLUG = "";
const IMPLYING_VIEW: Permission[] = ["OPERATE", "MIGRATE"];

export function viewerOf({ me, tenant }: ResultOf<typeof ViewerQuery>, myPermissions: Grants) {
  const roles = me.roles ?? [];
  const isOperator = tenant.slug === PLATFORM_SLUG;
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
