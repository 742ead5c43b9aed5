import { useSnapshots } from "../api/results";
import type { Axis, Run } from "../api/types";
import { usePlayChoice } from "./usePlayChoice";

/** The run's snapshots, and which of them plays. None does while the video is live. */
export function useTimeline(run: Run) {
  const snapshots = useSnapshots(run.id).data ?? [];
  const { snapshot = "", stored, setSnapshot } = usePlayChoice(run);
  const named: Record<string, number | null> = {
    best: run.best_snapshot,
    latest: run.latest_snapshot,
  };
  const current = snapshots.find(({ id }) => id === (named[snapshot] ?? parseInt(snapshot)));
  function travel(axis: Axis, place: number) {
    const [nearest] = snapshots.toSorted(
      (one, other) => Math.abs(one[axis] - place) - Math.abs(other[axis] - place),
    );
    if (nearest) setSnapshot(String(nearest.id));
  }
  return { snapshots, current, stored, setSnapshot, travel };
}
