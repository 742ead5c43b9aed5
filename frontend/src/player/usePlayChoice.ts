import type { Run } from "../api/types";
import { readNumber } from "../ui/notations";
import { useUrlState } from "../ui/useUrlState";

const LARGEST_SEED = 2 ** 32 - 1;

export const isSeed = (value: unknown): value is number =>
  typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= LARGEST_SEED;

/** Which policy plays, and from which seed. Unless the address says otherwise: live, then best. */
export function usePlayChoice(run: Run) {
  const [query, change] = useUrlState();
  const available = {
    live: run.status === "running",
    best: run.best_snapshot !== null,
    latest: run.latest_snapshot !== null,
  };
  const names = Object.entries(available).flatMap(([name, exists]) => (exists ? [name] : []));
  const wanted = query.get("snapshot") ?? "";
  const seed = readNumber(query.get("seed") ?? "");
  const snapshot = names.includes(wanted) || /^\d+$/.test(wanted) ? wanted : names[0];
  return {
    available,
    snapshot,
    /** The live policy is not stored; the latest snapshot is the nearest that is. */
    stored: snapshot === "live" || !snapshot ? "latest" : snapshot,
    seed: isSeed(seed) ? seed : undefined,
    setSnapshot: (next: string) => change({ snapshot: next }),
    setSeed: (value: number | undefined) => change({ seed: value?.toString() }),
  };
}

export type PlayChoice = ReturnType<typeof usePlayChoice>;
