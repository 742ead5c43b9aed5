/** Experiments and sweeps, which are launched, stopped, resumed and deleted as a whole. */

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, byId } from "./client";
import { queryClient, SHOWS_OWN_ERROR } from "./queryClient";
import { isActive, type RunRequest } from "./types";

export type Family = "experiments" | "sweeps";

const LIVE_MILLISECONDS = 1000;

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
    placeholderData: keepPreviousData,
    refetchInterval: 2500,
  });

export const useSweeps = (limit: number) =>
  useQuery({
    queryKey: ["sweeps", "list", limit],
    queryFn: () => answer(api.GET("/api/sweeps", { params: { query: { limit } } })),
    placeholderData: keepPreviousData,
    refetchInterval: 2500,
  });

export const useExperiment = (id: string) =>
  useQuery({
    queryKey: ["experiments", id],
    queryFn: () => answer(api.GET("/api/experiments/{id}", { params: byId(id) })),
    refetchInterval: ({ state: { data } }) =>
      (isActive(data) || data?.summary.baselines.some((b) => !b.estimate && !b.error)) &&
      LIVE_MILLISECONDS,
  });

export const useSweep = (id: string) =>
  useQuery({
    queryKey: ["sweeps", id],
    queryFn: () => answer(api.GET("/api/sweeps/{id}", { params: byId(id) })),
    refetchInterval: ({ state }) => isActive(state.data) && LIVE_MILLISECONDS,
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

export const useStop = (family: Family, id: string) =>
  useMutation({
    mutationFn: () => answer(api.POST(`/api/${family}/{id}/stop`, { params: byId(id) })),
    onSettled: refresh,
  });

export const useResume = (family: Family, id: string) =>
  useMutation({
    mutationFn: (accept_changed_sources: boolean) =>
      answer(
        api.POST(`/api/${family}/{id}/resume`, {
          params: byId(id),
          body: { accept_changed_sources },
        }),
      ),
    onSettled: refresh,
    meta: SHOWS_OWN_ERROR,
  });

export const useDelete = (family: Family, id: string) =>
  useMutation({
    mutationFn: () => answer(api.DELETE(`/api/${family}/{id}`, { params: byId(id) })),
    onSuccess: () => queryClient.removeQueries({ queryKey: [family, "list"] }),
    meta: SHOWS_OWN_ERROR,
  });

export const useAddSeeds = (id: string) =>
  useMutation({
    mutationFn: (seeds: number) =>
      answer(api.POST("/api/experiments/{id}/seeds", { params: byId(id), body: { seeds } })),
    onSuccess: refresh,
    meta: SHOWS_OWN_ERROR,
  });
