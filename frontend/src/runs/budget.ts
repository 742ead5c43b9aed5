import type { Run, RunSpec } from "../api/types";
import { counted } from "../ui/format";

export type Unit = "steps" | "episodes";

export const unitOf = (spec: Pick<RunSpec, "steps">): Unit =>
  spec.steps === null ? "episodes" : "steps";

export const budgetInWords = ({ steps, episodes }: Pick<RunSpec, Unit>) =>
  [steps && counted(steps, "step"), episodes && counted(episodes, "episode")]
    .filter(Boolean)
    .join(" or ");

/** Seconds until the budget is spent, at the current speed. */
export function secondsLeft(run: Run) {
  const speed = run.steps_per_second;
  if (run.status !== "running" || run.stalled || !speed) return undefined;
  const { steps, episodes } = run.spec;
  const stepsLeft = Math.min(
    steps ? steps - run.steps : Infinity,
    episodes && run.episodes ? ((episodes - run.episodes) * run.steps) / run.episodes : Infinity,
  );
  return Number.isFinite(stepsLeft) ? Math.max(0, stepsLeft) / speed : undefined;
}

/** The budget to offer for training on: the old one if much of it is left, or twice the spent. */
export const largerBudget = (run: Run, unit: Unit) => {
  const budget = run.spec[unit] ?? 0;
  return run[unit] < budget * 0.9 ? budget : 2 * Math.max(budget || run[unit], 1);
};
