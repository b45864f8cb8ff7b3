import { Skeleton, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import type { Data } from "@/api";
import { ErrorAlert } from "./ErrorAlert";
import { words } from "./words";

export function Placeholder() {
  return (
    <Stack gap="lg" p="lg" role="status" aria-label={words.loading}>
      {["45%", "80%", "65%"].map((width) => (
        <Skeleton key={width} height={14} width={width} />
      ))}
    </Stack>
  );
}

/** A query's data once it is there; until then a placeholder, or its error. */
export function Loaded<Result>({ result, children }: { result: Data<Result>; children: (data: Result) => ReactNode }) {
  if (result.data) return children(result.data);
  return result.error ? <ErrorAlert error={result.error} onRetry={result.refresh} /> : <Placeholder />;
}
