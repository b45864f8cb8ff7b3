// Starts the app.

import "@fontsource-variable/inter/wght.css";
import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "./shell/theme.css";

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router/dom";
import { Provider } from "urql";
import { client } from "./api/client";
import { locale } from "./language";
import { router } from "./shell/router";
import { cssVariables, theme } from "./shell/theme";

document.documentElement.lang = locale;

createRoot(document.getElementById("root")!).render(
  <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
    <Notifications position="top-center" limit={3} className="screen-only" />
    <Provider value={client}>
      <RouterProvider router={router} />
    </Provider>
  </MantineProvider>,
);
