import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api } from "./client";
import type { paths } from "./schema.gen";
import type { Judge } from "./types";

export type CurvesQuery = NonNullable<paths["/api/compare/curves"]["get"]["parameters"]["query"]>;

/** An experiment, or run ids with commas between them. */
export type Selection = { experiment: string } | { runs: [string] };

const LIVE_MILLISECONDS = 1500;

export const useSummary = (selection: Selection, judge: Judge | undefined, enabled = true) =>
  useQuery({
    queryKey: ["comparison", "summary", selection, judge],
    queryFn: () => answer(api.GET("/api/compare", { params: { query: { ...selection, judge } } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => state.data?.outcome === "unfinished" && LIVE_MILLISECONDS,
    enabled,
  });

/** It is asked for again whenever `version` changes. */
export const useCurves = (query: CurvesQuery, version: unknown) =>
  useQuery({
    queryKey: ["comparison", "curves", query.x, query, version],
    queryFn: ({ signal }) => answer(api.GET("/api/compare/curves", { params: { query }, signal })),
    // While a zoom loads, the coarser points stand in; those of another axis would be wrong.
    placeholderData: (previous, old) => (old?.queryKey[2] === query.x ? previous : undefined),
    gcTime: 5000,
  });

/** Filming takes a while, so the page fetches the file and shows that it is waiting. */
export const useReport = (query: Selection) =>
  useMutation({
    mutationFn: () =>
      answer(api.GET("/api/compare/report.html", { params: { query }, parseAs: "blob" })),
  });
