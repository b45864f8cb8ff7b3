import { useNavigate, useSearchParams } from "react-router";

/** A list's filters, kept in the address. One that is absent is "". Changing any goes back to the first page. */
export function useFilters<Name extends string>(...names: Name[]) {
  const [parameters] = useSearchParams();
  const navigate = useNavigate();
  const filters = Object.fromEntries(names.map((name) => [name, parameters.get(name) ?? ""])) as Record<Name, string>;

  function setFilters(changes: Partial<Record<Name, string | null>>) {
    // Read afresh, since a debounced caller holds this function from an earlier render.
    const next = new URLSearchParams(location.search);
    next.delete("after");
    for (const [name, value] of Object.entries<string | null | undefined>(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    void navigate({ search: next.toString() }, { replace: true, preventScrollReset: true });
  }

  return [filters, setFilters] as const;
}
