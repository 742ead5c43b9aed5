import { keepPreviousData, queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, byId } from "./client";
import { queryClient, SHOWS_OWN_ERROR } from "./queryClient";
import type { components, paths } from "./schema.gen";
import { isActive, type ResumeRequest, type Run, type RunRequest, type RunUpdate } from "./types";

export type RunFilter = NonNullable<paths["/api/runs"]["get"]["parameters"]["query"]>;

export const useRuns = (query: RunFilter) =>
  useQuery({
    queryKey: ["runs", query],
    queryFn: () => answer(api.GET("/api/runs", { params: { query } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.runs.some(isActive) ? 1500 : 5000),
  });

export const runQuery = (id: string) =>
  queryOptions({
    queryKey: ["run", id],
    queryFn: () => answer(api.GET("/api/runs/{id}", { params: byId(id) })),
  });

/** The socket is the fast path. Polling notices what no event tells, such as a stall. */
export const useRun = (id: string) =>
  useQuery({
    ...runQuery(id),
    refetchInterval: ({ state }) => (isActive(state.data) ? 3000 : false),
  });

export const rememberRun = (run: Run) => queryClient.setQueryData(["run", run.id], run);

const refreshLists = () => queryClient.invalidateQueries({ queryKey: ["runs"] });

/** An answer can be older than the socket's last event, so the run is read again instead. */
const refreshRuns = () =>
  Promise.all([refreshLists(), queryClient.invalidateQueries({ queryKey: ["run"] })]);

function welcome(run: Run) {
  rememberRun(run);
  queryClient.removeQueries({ queryKey: ["runs"], type: "inactive" });
}

export const useLaunch = ({ showsOwnError = false } = {}) =>
  useMutation({
    mutationFn: (body: RunRequest) => answer(api.POST("/api/runs", { body })),
    onSuccess: welcome,
    meta: { showsOwnError },
  });

export const useForkRun = (id: string) =>
  useMutation({
    mutationFn: (body: components["schemas"]["ForkRequest"]) =>
      answer(api.POST("/api/runs/{id}/fork", { params: byId(id), body })),
    onSuccess: welcome,
    meta: SHOWS_OWN_ERROR,
  });

export const useImportRun = () =>
  useMutation({
    mutationFn: (archive: File) =>
      answer(
        api.POST("/api/runs/import", {
          // The browser reads the file from disk as it sends it.
          body: "",
          bodySerializer: () => archive,
          headers: { "Content-Type": "application/octet-stream" },
        }),
      ),
    onSuccess: welcome,
  });

/** Acts on every run, even if some refuse, and then reports those by name. */
async function forEach(runs: Run[], act: (run: Run) => Promise<unknown>) {
  const outcomes = await Promise.allSettled(runs.map(act));
  const failures = outcomes.flatMap((outcome, index) =>
    outcome.status === "rejected" ? [`${runs[index]?.name}: ${outcome.reason.message}`] : [],
  );
  if (failures.length) throw new Error(failures.join(" "));
}

const update = (id: string, body: RunUpdate) =>
  answer(api.PATCH("/api/runs/{id}", { params: byId(id), body }));

const resume = (id: string, body: ResumeRequest) =>
  answer(api.POST("/api/runs/{id}/resume", { params: byId(id), body }));

export const useUpdateRun = (id: string) =>
  useMutation({
    mutationFn: (body: RunUpdate) => update(id, body),
    onSuccess: refreshRuns,
    meta: SHOWS_OWN_ERROR,
  });

export const useResumeRun = (id: string) =>
  useMutation({
    mutationFn: (body: ResumeRequest) => resume(id, body),
    onSettled: refreshRuns,
    meta: SHOWS_OWN_ERROR,
  });

export const useResumeRuns = () =>
  useMutation({
    mutationFn: (runs: Run[]) => forEach(runs, (run) => resume(run.id, {})),
    onSettled: refreshRuns,
  });

export const useStopRuns = () =>
  useMutation({
    mutationFn: (runs: Run[]) =>
      forEach(runs, (run) => answer(api.POST("/api/runs/{id}/stop", { params: byId(run.id) }))),
    onSettled: refreshRuns,
  });

export const useAddTags = (runs: Run[]) =>
  useMutation({
    mutationFn: (tags: string[]) =>
      forEach(runs, (run) => update(run.id, { tags: [...new Set([...run.tags, ...tags])] })),
    onSettled: refreshRuns,
    meta: SHOWS_OWN_ERROR,
  });

export const useDeleteRuns = () =>
  useMutation({
    mutationFn: (runs: Run[]) =>
      forEach(runs, (run) => answer(api.DELETE("/api/runs/{id}", { params: byId(run.id) }))),
    onSettled: refreshLists,
    meta: SHOWS_OWN_ERROR,
  });
