/** What a run has produced. All of it is cached under ["results", id]. */

import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, byId } from "./client";
import { SHOWS_OWN_ERROR } from "./queryClient";
import type { paths } from "./schema.gen";
import type { EvaluationRequest } from "./types";

type SeriesQuery = NonNullable<paths["/api/runs/{id}/series"]["get"]["parameters"]["query"]>;

interface Freshness {
  refetchInterval?: number;
  /** Load once, and leave it at that for now. */
  frozen?: boolean;
  /** Load nothing. */
  skip?: boolean;
}

export const useSeries = (
  id: string,
  query: SeriesQuery,
  { refetchInterval, frozen, skip }: Freshness = {},
) =>
  useQuery({
    queryKey: ["results", id, "series", query.key, query.x, query],
    queryFn: () => answer(api.GET("/api/runs/{id}/series", { params: { ...byId(id), query } })),
    // While a zoom loads, the coarser points stand in; those of another axis would be wrong.
    placeholderData: (previous, old) => (old?.queryKey[4] === query.x ? previous : undefined),
    enabled: ({ state }) => !skip && (!frozen || !state.data),
    refetchInterval,
    gcTime: 30_000,
  });

export const useKeys = (id: string) =>
  useQuery({
    queryKey: ["results", id, "keys"],
    queryFn: () => answer(api.GET("/api/runs/{id}/keys", { params: byId(id) })),
  });

export const useSnapshots = (id: string) =>
  useQuery({
    queryKey: ["results", id, "snapshots"],
    queryFn: () => answer(api.GET("/api/runs/{id}/snapshots", { params: byId(id) })),
  });

export const useLog = (id: string) =>
  useQuery({
    queryKey: ["results", id, "log"],
    queryFn: () => answer(api.GET("/api/runs/{id}/log", { params: byId(id) })),
  });

export const useEvaluate = (id: string) =>
  useMutation({
    mutationFn: (body: EvaluationRequest) =>
      answer(api.POST("/api/runs/{id}/evaluate", { params: byId(id), body })),
    meta: SHOWS_OWN_ERROR,
  });

export const useVideo = (id: string) =>
  useMutation({
    mutationFn: (query: { snapshot: string; seed?: number }) =>
      answer(
        api.GET("/api/runs/{id}/video.mp4", {
          params: { ...byId(id), query },
          parseAs: "blob",
        }),
      ),
  });
