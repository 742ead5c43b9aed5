import { useDidUpdate } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api } from "./client";
import type { paths } from "./schema.gen";
import { isActive, type Judge, type Summary } from "./types";

export type CurvesQuery = NonNullable<paths["/api/compare/curves"]["get"]["parameters"]["query"]>;

/** An experiment, or run ids with commas between them. */
export type Selection = { experiment: string } | { runs: [string] };

const LIVE_MILLISECONDS = 1000;

export const isTraining = (summary?: Summary) =>
  Boolean(summary?.groups.some(({ runs }) => runs.some(isActive)));

export const useSummary = (selection: Selection, judge: Judge | undefined, enabled = true) =>
  useQuery({
    queryKey: ["comparison", "summary", selection, judge],
    queryFn: () => answer(api.GET("/api/compare", { params: { query: { ...selection, judge } } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => isTraining(state.data) && LIVE_MILLISECONDS,
    enabled,
  });

export function useCurves(query: CurvesQuery, training: boolean) {
  const curves = useQuery({
    queryKey: ["comparison", "curves", query.x, query],
    queryFn: ({ signal }) => answer(api.GET("/api/compare/curves", { params: { query }, signal })),
    // While a zoom loads, the coarser points stand in; those of another axis would be wrong.
    placeholderData: (previous, old) => (old?.queryKey[2] === query.x ? previous : undefined),
    refetchInterval: training && LIVE_MILLISECONDS,
    gcTime: 5000,
  });
  // The last run's last episodes came after the last look.
  useDidUpdate(() => void (training || curves.refetch()), [training]);
  return curves;
}

/** Filming takes a while, so the page fetches the file and shows that it is waiting. */
export const useReport = (query: Selection) =>
  useMutation({
    mutationFn: () =>
      answer(api.GET("/api/compare/report.html", { params: { query }, parseAs: "blob" })),
  });
