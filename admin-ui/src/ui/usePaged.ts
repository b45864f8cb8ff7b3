import { useLocation, useSearchParams } from "react-router";
import type { AnyVariables, DocumentInput } from "urql";
import { useData, type Data } from "@/api";

interface Connection<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export interface Paged<Node, Result = unknown> extends Data<Result> {
  nodes: Node[] | undefined;
  next?: () => void;
  previous?: () => void;
  /** Cursors lead only forwards, so from a page that was opened by its address the way back is to the first. */
  previousIsFirst: boolean;
}

/** One page of a list whose query takes `$after`. The cursor is kept in the address, under `parameter`. */
export function usePaged<Result, Variables extends AnyVariables, Node>(
  query: DocumentInput<Result, Variables>,
  variables: NoInfer<Omit<Variables, "after">>,
  select: (data: Result) => Connection<Node> | null | undefined,
  parameter = "after",
): Paged<Node, Result> {
  const [parameters, setParameters] = useSearchParams();
  const trails: Record<string, (string | null)[]> = useLocation().state?.trails ?? {};
  const after = parameters.get(parameter);
  const trail = (after && trails[parameter]) || [];
  const result = useData(query, { ...variables, after } as unknown as Variables);
  const connection = result.data && select(result.data);

  function turn(cursor: string | null | undefined, behind: typeof trail) {
    const next = new URLSearchParams(parameters);
    if (cursor) next.set(parameter, cursor);
    else next.delete(parameter);
    setParameters(next, { state: { trails: { ...trails, [parameter]: behind } } });
  }

  return {
    ...result,
    nodes: result.data ? (connection?.nodes ?? []) : undefined,
    next: connection?.pageInfo.hasNextPage ? () => turn(connection.pageInfo.endCursor, [...trail, after]) : undefined,
    previous: after ? () => turn(trail.at(-1), trail.slice(0, -1)) : undefined,
    previousIsFirst: after !== null && trail.length === 0,
  };
}
