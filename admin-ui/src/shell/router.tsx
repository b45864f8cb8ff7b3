// The app's addresses. A page's code is fetched when someone who may use it first opens it.

import { Button, Center, Loader } from "@mantine/core";
import { IconAlertTriangle, IconLock, IconMapOff } from "@tabler/icons-react";
import { lazy, Suspense, type ComponentType } from "react";
import { createBrowserRouter, Navigate, useLocation } from "react-router";
import { useViewer } from "@/session/viewer";
import { Empty } from "@/ui/Empty";
import { Page } from "@/ui/Page";
import { words } from "@/ui/words";
import type { PageRoute } from "./feature";
import { navigationFor, pages, publicPages } from "./features";
import { t } from "./messages";
import { SignedIn } from "./SignedIn";
import classes from "./Shell.module.css";

const loading = (
  <Center h="50vh">
    <Loader role="status" aria-label={words.loading} />
  </Center>
);

function Guarded({ route, Content }: { route: PageRoute; Content: ComponentType }) {
  const viewer = useViewer();
  const { pathname } = useLocation();
  if (!route.allowed(viewer)) return <DeadEnd icon={IconLock} title={t.forbidden} hint={t.forbiddenHint} />;
  return (
    <div className={route.wide ? undefined : classes.page} key={pathname}>
      <Suspense fallback={loading}>
        <Content />
      </Suspense>
    </div>
  );
}

function DeadEnd({ title, hint, ...rest }: Parameters<typeof Empty>[0] & { hint: string }) {
  return (
    <div className={classes.page}>
      <Page title={title}>
        <Empty title={hint} {...rest} />
      </Page>
    </div>
  );
}

function Home() {
  return <Navigate replace to={navigationFor(useViewer())[0]?.links[0].to ?? "/settings"} />;
}

const reload = <Button onClick={() => location.reload()}>{t.reload}</Button>;
const crashed = <DeadEnd icon={IconAlertTriangle} title={t.crashed} hint={t.crashedHint} action={reload} />;

export const router = createBrowserRouter([
  ...publicPages.map(({ path, load }) => {
    const Content = lazy(load);
    const element = (
      <Suspense fallback={loading}>
        <Content />
      </Suspense>
    );
    return { path, element, errorElement: crashed };
  }),
  {
    element: <SignedIn loading={loading} />,
    errorElement: crashed,
    children: [
      { index: true, element: <Home /> },
      ...pages.map((route) => ({
        path: route.path,
        element: <Guarded route={route} Content={lazy(route.load)} />,
        errorElement: crashed,
      })),
      { path: "*", element: <DeadEnd icon={IconMapOff} title={t.notFound} hint={t.notFoundHint} /> },
    ],
  },
]);
