import { clamp } from "@mantine/hooks";
import { keepPreviousData, useIsMutating, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, byId } from "./client";
import { queryClient } from "./queryClient";
import type { RunPage } from "./types";

const QUEUE = ["queue"];
const POLL_MILLISECONDS = 1500;

export const useWorkers = () =>
  useQuery({
    queryKey: ["workers"],
    queryFn: () => answer(api.GET("/api/workers")),
    refetchInterval: POLL_MILLISECONDS,
  });

export function useQueue(limit: number) {
  const moving = useIsMutating({ mutationKey: QUEUE }) > 0;
  return useQuery({
    queryKey: [...QUEUE, limit],
    queryFn: () => answer(api.GET("/api/queue", { params: { query: { limit } } })),
    placeholderData: keepPreviousData,
    refetchInterval: moving ? false : POLL_MILLISECONDS,
  });
}

/** A run's new position in the queue, given its present one. The first is 1. */
export type Destination = (position: number) => number;

/**
 * The list changes at once, and the moves reach the server one after another. A move starts from
 * the cached order and not from the drawn one, which lags behind a quick series of key presses.
 */
export function useMoveInQueue(limit: number) {
  const { mutate } = useMutation({
    mutationKey: QUEUE,
    scope: { id: "queue" },
    mutationFn: ({ id, position }: { id: string; position: number }) =>
      answer(api.PATCH("/api/queue/{id}", { params: byId(id), body: { position } })),
    onSettled() {
      const isLast = queryClient.isMutating({ mutationKey: QUEUE }) === 1;
      if (isLast) void queryClient.invalidateQueries({ queryKey: QUEUE });
    },
  });
  return (id: string, destination: Destination) => {
    const page = queryClient.getQueryData<RunPage>([...QUEUE, limit]);
    const run = page?.runs.find((run) => run.id === id);
    if (!page || !run) return undefined;
    const present = page.runs.indexOf(run) + 1;
    const position = clamp(destination(present), 1, page.runs.length);
    if (position === present) return undefined;
    const runs = page.runs.filter((other) => other !== run);
    runs.splice(position - 1, 0, run);
    void queryClient.cancelQueries({ queryKey: QUEUE });
    queryClient.setQueryData([...QUEUE, limit], { ...page, runs });
    mutate({ id, position });
    return position;
  };
}
