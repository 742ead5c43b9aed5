/** Looking inside a run's policies. */

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, byId } from "./client";
import { SHOWS_OWN_ERROR } from "./queryClient";
import type { PolicyMap } from "./types";

/** A snapshot never changes, so its maps are kept apart from the results that grow. */
export const usePolicyMap = (
  id: string,
  snapshot: string,
  query: { x?: number; y?: number; layer?: number },
) =>
  useQuery({
    queryKey: ["map", id, snapshot, query],
    // The client's types widen tuples to arrays.
    queryFn: ({ signal }) =>
      answer(
        api.GET("/api/runs/{id}/snapshots/{snapshot}/map", {
          params: { path: { id, snapshot }, query },
          signal,
        }),
      ) as Promise<PolicyMap>,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    retry: false,
  });

export const useDiagnoses = (id: string) =>
  useQuery({
    queryKey: ["results", id, "diagnoses"],
    queryFn: () => answer(api.GET("/api/runs/{id}/diagnoses", { params: byId(id) })),
  });

export const useOnnx = (id: string) =>
  useMutation({
    mutationFn: (snapshot: string) =>
      answer(
        api.GET("/api/runs/{id}/policy.onnx", {
          params: { ...byId(id), query: { snapshot } },
          parseAs: "blob",
        }),
      ),
    meta: SHOWS_OWN_ERROR,
  });

export const useSnapshotFile = (id: string) =>
  useMutation({
    mutationFn: (snapshot: string) =>
      answer(
        api.GET("/api/runs/{id}/snapshots/{snapshot}", {
          params: { path: { id, snapshot } },
          parseAs: "blob",
        }),
      ),
  });
