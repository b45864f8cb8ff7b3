// Shows the sign-in form in place of any page until there is a session, so that a shared address survives it.

import { Container } from "@mantine/core";
import { lazy, Suspense, useMemo, useSyncExternalStore, type ReactNode } from "react";
import { useData } from "@/api";
import { credentials, onCredentialsChange } from "@/session/credentials";
import { ViewerContext, viewerOf, ViewerQuery } from "@/session/viewer";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { Shell } from "./Shell";

const SignInPage = lazy(() => import("@/features/sign-in/SignInPage"));

export function SignedIn({ loading }: { loading: ReactNode }) {
  const hasSession = useSyncExternalStore(onCredentialsChange, () => credentials() !== null);
  return <Suspense fallback={loading}>{hasSession ? <WithViewer loading={loading} /> : <SignInPage />}</Suspense>;
}

function WithViewer({ loading }: { loading: ReactNode }) {
  const { data, error, refresh } = useData(ViewerQuery, {});
  const viewer = useMemo(() => data && viewerOf(data), [data]);
  if (viewer) {
    return (
      <ViewerContext value={viewer}>
        <Shell />
      </ViewerContext>
    );
  }
  if (!error) return loading;
  return (
    <Container size="xs" mt="20vh">
      <ErrorAlert error={error} onRetry={refresh} />
    </Container>
  );
}
