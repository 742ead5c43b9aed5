/** Looking inside a run's policies. */

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api } from "./client";
import { SHOWS_OWN_ERROR } from "./queryClient";
import { ofRun } from "./runs";
import type { components } from "./schema.gen";
import type { EvaluationRequest } from "./types";
import { serverUrl } from "./urls";

type Schemas = components["schemas"];

export type Diagnosis = Schemas["Diagnosis"];
export type Edge = Schemas["Edge"];
export type Evaluation = Schemas["Evaluation"];
export type MapCell = Schemas["MapCell"];
export type PolicyMap = Schemas["PolicyMap"];
export type Scene = Schemas["Scene"];
export type Step = Schemas["Step"];
export type Stress = Pick<EvaluationRequest, "env_kwargs" | "observation_noise" | "action_noise">;

export function episodeUrl(id: string, snapshot: string, seed = 0, stress: Partial<Stress> = {}) {
  const query = new URLSearchParams({ snapshot, seed: `${seed}`, stress: JSON.stringify(stress) });
  return `${serverUrl().replace(/^http/, "ws")}/ws/runs/${encodeURIComponent(id)}/episode?${query}`;
}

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
    queryFn: () => answer(api.GET("/api/runs/{id}/diagnoses", { params: ofRun(id) })),
  });

export const useOnnx = (id: string) =>
  useMutation({
    mutationFn: (snapshot: string) =>
      answer(
        api.GET("/api/runs/{id}/policy.onnx", {
          params: { ...ofRun(id), query: { snapshot } },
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
