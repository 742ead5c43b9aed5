import { keepPreviousData, useIsMutating, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api } from "./client";
import { queryClient } from "./queryClient";
import { ofRun } from "./runs";
import type { components } from "./schema.gen";

export type WorkerInfo = components["schemas"]["WorkerInfo"];
type RunPage = components["schemas"]["RunPage"];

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

interface Move {
  id: string;
  position: number;
}

function moved(page: RunPage | undefined, { id, position }: Move) {
  if (!page) return page;
  const runs = page.runs.filter((run) => run.id !== id);
  runs.splice(position - 1, 0, ...page.runs.filter((run) => run.id === id));
  return { ...page, runs };
}

/** The list changes at once, and the moves reach the server one after another. */
export const useMoveInQueue = () =>
  useMutation({
    mutationKey: QUEUE,
    scope: { id: "queue" },
    mutationFn: ({ id, position }: Move) =>
      answer(api.PATCH("/api/queue/{id}", { params: ofRun(id), body: { position } })),
    onMutate(move) {
      void queryClient.cancelQueries({ queryKey: QUEUE });
      queryClient.setQueriesData<RunPage>({ queryKey: QUEUE }, (page) => moved(page, move));
    },
    onSettled() {
      const isLast = queryClient.isMutating({ mutationKey: QUEUE }) === 1;
      if (isLast) void queryClient.invalidateQueries({ queryKey: QUEUE });
    },
  });
