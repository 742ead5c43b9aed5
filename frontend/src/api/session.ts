import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, hasStatus } from "./client";
import { queryClient, SESSION_KEY, SHOWS_OWN_ERROR } from "./queryClient";
import { basePath } from "./urls";

async function sessionIfSignedIn() {
  try {
    return await answer(api.GET("/api/session"));
  } catch (error) {
    if (hasStatus(error, 401)) return false;
    throw error;
  }
}

export const useSession = (enabled: boolean) =>
  useQuery({
    queryKey: SESSION_KEY,
    queryFn: sessionIfSignedIn,
    enabled,
    staleTime: (query) => (query.state.data ? Infinity : 0),
    refetchInterval: (query) => (query.state.error ? 2000 : false),
  });

export function useWatchOnly() {
  const session = useSession(false).data;
  return Boolean(session && session.watch_only);
}

export const useWatchToken = () =>
  useQuery({
    queryKey: ["watch-link"],
    queryFn: async () => (await answer(api.GET("/api/watch-link"))).token,
  });

export const useSignIn = () =>
  useMutation({
    mutationFn: (token: string) =>
      answer(api.POST("/api/session", { body: { token, path: basePath || "/" } })),
    onSuccess: (session) => queryClient.setQueryData(SESSION_KEY, session),
    meta: SHOWS_OWN_ERROR,
  });

export const useHealth = () =>
  useQuery({
    queryKey: ["health"],
    queryFn: () => answer(api.GET("/api/health")),
    refetchInterval: (query) => (query.state.data?.workers && !query.state.error ? 5000 : 1000),
  });
