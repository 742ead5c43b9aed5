import { useDidUpdate, useDocumentVisibility } from "@mantine/hooks";
import { useEffect } from "react";
import { queryClient } from "./queryClient";
import { rememberRun } from "./runs";
import { openSocket } from "./socket";
import { EVALUATION, isActive, RETURN, type Run, type RunEvent } from "./types";
import { urls } from "./urls";

const CURVE_MILLISECONDS = 400;
const REST_MILLISECONDS = 2000;

/** A moment's news would move its curve by less than a pixel, and the curve is slow to read. */
const isLong = (run: Run) => run.seconds > 600 || run.episodes > 200_000;

const refresh = (...key: string[]) =>
  queryClient.invalidateQueries({ queryKey: ["results", ...key] }, { cancelRefetch: false });

/** An answer that is under way may lack the last points, so it is dropped first. */
async function reload(id: string) {
  await queryClient.cancelQueries({ queryKey: ["results", id] });
  await refresh(id);
}

/** Keeps a run and its results current while its page is visible. */
export function useRunUpdates(run: Run) {
  const { id } = run;
  const visible = useDocumentVisibility() === "visible";
  const active = isActive(run);
  const long = isLong(run);

  useEffect(() => {
    if (!visible) return;
    const grown = new Set<string>();
    const socket = openSocket(urls.updates(id));
    socket.onmessage = ({ data }) => {
      const event: RunEvent = JSON.parse(data);
      if (event.type === "status") rememberRun(event.run);
      if (event.type === "episodes") grown.add(RETURN);
      if (event.type === "metrics" && EVALUATION in event.values) grown.add(EVALUATION);
      if (event.type === "rewind") void reload(id);
    };
    // The server closes the socket of a deleted run; reading the run tells whether that is why.
    socket.onclose = () => void queryClient.invalidateQueries({ queryKey: ["run", id] });
    const timer = setInterval(() => {
      if (long) return;
      for (const key of grown) void refresh(id, "series", key);
      if (grown.has(EVALUATION)) void refresh(id, "snapshots");
      grown.clear();
    }, CURVE_MILLISECONDS);
    return () => {
      clearInterval(timer);
      socket.onclose = null;
      socket.close();
    };
  }, [id, visible, long]);

  useEffect(() => {
    if (!visible || !active) return;
    const timer = setInterval(() => void refresh(id), REST_MILLISECONDS);
    return () => clearInterval(timer);
  }, [id, visible, active]);

  useDidUpdate(() => void reload(id), [run.status]);
}
