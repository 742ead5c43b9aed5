import { useDidUpdate } from "@mantine/hooks";
import { queryOptions, skipToken, useMutation, useQuery } from "@tanstack/react-query";
import pLimit from "p-limit";
import { answer, api } from "./client";
import { queryClient, SHOWS_OWN_ERROR } from "./queryClient";
import { useHealth } from "./session";
import type { EnvRequest, PresetRequest, RunRequest } from "./types";

const useCatalog = <Part>(name: string, queryFn: () => Promise<Part>) =>
  useQuery({ queryKey: ["catalog", name], queryFn, staleTime: 60_000 });

export const useEnvs = () => useCatalog("envs", () => answer(api.GET("/api/envs")));
export const usePresets = () => useCatalog("presets", () => answer(api.GET("/api/presets")));
export const useWrappers = () => useCatalog("wrappers", () => answer(api.GET("/api/wrappers")));
export const useAlgorithms = () =>
  useCatalog("algorithms", () => answer(api.GET("/api/algorithms")));

export const useSources = () =>
  useQuery({
    queryKey: ["sources"],
    queryFn: () => answer(api.GET("/api/sources")),
    refetchInterval: 2500,
  });

/** Asks for the catalog again when a worker comes or goes, or an imported file is edited. */
export function useCatalogRefresh() {
  const sources = useSources().data;
  const workers = useHealth().data?.workers;
  useDidUpdate(() => {
    void queryClient.invalidateQueries({ queryKey: ["catalog"] });
    void queryClient.invalidateQueries({ queryKey: ["run"] });
  }, [sources, workers]);
}

export const useFit = (body: EnvRequest | undefined) =>
  useQuery({
    queryKey: ["catalog", "fit", body?.env, body],
    queryFn: body ? () => answer(api.POST("/api/fit", { body })) : skipToken,
    placeholderData: (previous, query) => (query?.queryKey[2] === body?.env ? previous : undefined),
    staleTime: Infinity,
  });

export const planQuery = (body: RunRequest) =>
  queryOptions({
    queryKey: ["catalog", "plan", body],
    queryFn: () => answer(api.POST("/api/plan", { body })),
    staleTime: Infinity,
    refetchOnWindowFocus: false,
  });

export const useSavePreset = () =>
  useMutation({
    mutationFn: (body: PresetRequest) => answer(api.POST("/api/presets", { body })),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["catalog", "presets"] }),
    meta: SHOWS_OWN_ERROR,
  });

export const useDeletePreset = (id: string) =>
  useMutation({
    mutationFn: () => answer(api.DELETE("/api/presets/{id}", { params: { path: { id } } })),
    onSuccess() {
      void queryClient.invalidateQueries({ queryKey: ["catalog", "presets"] });
      // Its name is free again, for other settings.
      void queryClient.invalidateQueries({ queryKey: ["catalog", "plan"], refetchType: "none" });
    },
    meta: SHOWS_OWN_ERROR,
  });

export const useCheck = () =>
  useMutation({
    mutationFn: (body: EnvRequest) => answer(api.POST("/api/check", { body })),
    meta: SHOWS_OWN_ERROR,
  });

// A picture can take seconds, and a browser has six connections: leave some for other calls.
const inTurn = pLimit(2);

/** The address of an environment's picture, or null if it has none. */
export const usePicture = (env: string, enabled: boolean) =>
  useQuery({
    queryKey: ["picture", env],
    queryFn: ({ signal }) =>
      inTurn(async () => {
        const query = { env };
        const picture = await answer(
          api.GET("/api/picture", { params: { query }, parseAs: "blob", signal }),
        );
        return picture?.size ? URL.createObjectURL(picture) : null;
      }),
    enabled,
    staleTime: Infinity,
    gcTime: Infinity,
  });
