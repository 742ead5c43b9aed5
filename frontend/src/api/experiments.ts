/** Experiments and sweeps, which are launched, stopped, resumed and deleted as a whole. */

import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api } from "./client";
import { queryClient, SHOWS_OWN_ERROR } from "./queryClient";
import type {
  ExperimentRequest,
  PresetRequest,
  RunRequest,
  SpecContent,
  Status,
  SweepRequest,
} from "./types";

export type Family = "experiments" | "sweeps";

const LIVE_MILLISECONDS = 1000;
const of = (id: string) => ({ params: { path: { id } } });
export const isLive = (status?: Status) => status === "running" || status === "queued";

const refresh = () =>
  Promise.all(
    ["experiments", "sweeps", "comparison", "runs"].map((key) =>
      queryClient.invalidateQueries({ queryKey: [key] }),
    ),
  );

export const useExperiments = (limit: number) =>
  useQuery({
    queryKey: ["experiments", "list", limit],
    queryFn: () => answer(api.GET("/api/experiments", { params: { query: { limit } } })),
    placeholderData: (previous) => previous,
    refetchInterval: 2500,
  });

export const useSweeps = (limit: number) =>
  useQuery({
    queryKey: ["sweeps", "list", limit],
    queryFn: () => answer(api.GET("/api/sweeps", { params: { query: { limit } } })),
    placeholderData: (previous) => previous,
    refetchInterval: 2500,
  });

export const useExperiment = (id: string) =>
  useQuery({
    queryKey: ["experiments", id],
    queryFn: () => answer(api.GET("/api/experiments/{id}", of(id))),
    refetchInterval: ({ state: { data } }) =>
      (isLive(data?.status) || data?.summary.baselines.some((b) => !b.estimate && !b.error)) &&
      LIVE_MILLISECONDS,
  });

export const useSweep = (id: string) =>
  useQuery({
    queryKey: ["sweeps", id],
    queryFn: () => answer(api.GET("/api/sweeps/{id}", of(id))),
    refetchInterval: ({ state }) => isLive(state.data?.status) && LIVE_MILLISECONDS,
  });

export const useLessons = () =>
  useQuery({ queryKey: ["lessons"], queryFn: () => answer(api.GET("/api/lessons")) });

export const useRanges = (body: RunRequest, enabled: boolean) =>
  useQuery({
    queryKey: ["catalog", "ranges", body],
    queryFn: () => answer(api.POST("/api/ranges", { body })),
    placeholderData: (previous, old) =>
      (old?.queryKey[2] as RunRequest)?.algorithm === body.algorithm ? previous : undefined,
    staleTime: Infinity,
    enabled,
  });

async function launch({ kind, request }: SpecContent) {
  const launched = await (kind === "run"
    ? answer(api.POST("/api/runs", { body: request }))
    : kind === "sweep"
      ? answer(api.POST("/api/sweeps", { body: request as SweepRequest }))
      : answer(api.POST("/api/experiments", { body: request as ExperimentRequest })));
  return `/${kind}s/${launched.id}`;
}

/** Launches a run, an experiment or a sweep, and gives the path of its page. */
export const useLaunchAny = ({ showsOwnError = true } = {}) =>
  useMutation({ mutationFn: launch, meta: { showsOwnError } });

export const useStop = (family: Family, id: string) =>
  useMutation({
    mutationFn: () => answer(api.POST(`/api/${family}/{id}/stop`, of(id))),
    onSettled: refresh,
  });

export const useResume = (family: Family, id: string) =>
  useMutation({
    mutationFn: (accept_changed_sources: boolean) =>
      answer(
        api.POST(`/api/${family}/{id}/resume`, { ...of(id), body: { accept_changed_sources } }),
      ),
    onSettled: refresh,
    meta: SHOWS_OWN_ERROR,
  });

export const useDelete = (family: Family, id: string) =>
  useMutation({
    mutationFn: () => answer(api.DELETE(`/api/${family}/{id}`, of(id))),
    onSuccess: () => queryClient.removeQueries({ queryKey: [family, "list"] }),
    meta: SHOWS_OWN_ERROR,
  });

export const useAddSeeds = (id: string) =>
  useMutation({
    mutationFn: (seeds: number) =>
      answer(api.POST("/api/experiments/{id}/seeds", { ...of(id), body: { seeds } })),
    onSuccess: refresh,
    meta: SHOWS_OWN_ERROR,
  });

export const useSavePreset = () =>
  useMutation({
    mutationFn: (body: PresetRequest) => answer(api.POST("/api/presets", { body })),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["catalog", "presets"] }),
    meta: SHOWS_OWN_ERROR,
  });

const LARGEST_UPLOAD_BYTES = 500_000;

/** The server gets the bytes, so that a file reads here as it does on the command line. */
export const useSpecFile = () =>
  useMutation({
    async mutationFn(file: File) {
      const bytes = new Uint8Array(await file.slice(0, LARGEST_UPLOAD_BYTES).arrayBuffer());
      const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
      return answer(api.POST("/api/specs", { body: { name: file.name.slice(-200), content } }));
    },
    meta: SHOWS_OWN_ERROR,
  });
