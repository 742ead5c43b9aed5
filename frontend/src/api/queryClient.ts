import { notifications } from "@mantine/notifications";
import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { hasStatus } from "./client";

export const SESSION_KEY = ["session"];

/** For a mutation whose form shows its error, so that no notification repeats it. */
export const SHOWS_OWN_ERROR = { showsOwnError: true };

function noticeSignOut(error: Error) {
  if (hasStatus(error, 401)) queryClient.setQueryData(SESSION_KEY, false);
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is usually on this machine, so a browser that is offline can still reach it.
    queries: { networkMode: "always", retry: false },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({
    onError(error, _variables, _result, mutation) {
      noticeSignOut(error);
      if (!mutation.meta?.showsOwnError) {
        notifications.show({ color: "red", title: "That did not work", message: error.message });
      }
    },
  }),
});
