import { MantineProvider } from "@mantine/core";
import { ModalsProvider } from "@mantine/modals";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { createBrowserRouter, RouterProvider } from "react-router";
import { queryClient } from "../api/queryClient";
import { basePath } from "../api/urls";
import { ComparePage } from "../compare/ComparePage";
import { ExperimentPage } from "../experiments/ExperimentPage";
import { ExperimentsPage } from "../experiments/ExperimentsPage";
import { HomePage } from "../home/HomePage";
import { LaunchPage } from "../launch/LaunchPage";
import { RunPage } from "../run/RunPage";
import { OwnerOnly, WatchingOnly } from "../session/OwnerOnly";
import { SessionGate } from "../session/SessionGate";
import { SweepPage } from "../sweeps/SweepPage";
import { WorkersPage } from "../workers/WorkersPage";
import { CrashPage, MissingPage } from "./ErrorPages";
import { Shell } from "./Shell";
import { cssVariables, theme } from "./theme";

const pages = [
  { path: "/", element: <HomePage /> },
  {
    path: "/launch",
    element: (
      <OwnerOnly otherwise={<WatchingOnly />}>
        <LaunchPage />
      </OwnerOnly>
    ),
  },
  { path: "/runs/:id", element: <RunPage /> },
  { path: "/compare", element: <ComparePage /> },
  { path: "/experiments", element: <ExperimentsPage /> },
  { path: "/experiments/:id", element: <ExperimentPage /> },
  { path: "/sweeps/:id", element: <SweepPage /> },
  { path: "/workers", element: <WorkersPage /> },
  { path: "*", element: <MissingPage /> },
];

const root = (
  <SessionGate>
    <ModalsProvider>
      <Shell />
    </ModalsProvider>
  </SessionGate>
);

const router = createBrowserRouter(
  [{ element: root, errorElement: <CrashPage />, children: pages }],
  {
    // With its slash, as Home's relative links would otherwise lead out of a sub-path.
    basename: `${basePath}/`,
  },
);

export function App() {
  return (
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
      <QueryClientProvider client={queryClient}>
        <Notifications autoClose={8000} />
        <RouterProvider router={router} />
      </QueryClientProvider>
    </MantineProvider>
  );
}
