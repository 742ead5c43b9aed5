import type { Judge } from "../api/types";
import { count, duration, measure } from "../ui/format";

export const JUDGES: { value: Judge; label: string }[] = [
  { value: "final_score", label: "Final score" },
  { value: "score", label: "Best score" },
  { value: "solve_steps", label: "Steps to solve" },
  { value: "solve_seconds", label: "Time to solve" },
];

export const judgeLabel = (judge: Judge) => JUDGES.find(({ value }) => value === judge)?.label;
export const isSpeed = (judge: Judge) => judge.startsWith("solve");

/** A value in the judge's own unit. */
export function judged(value: number | null | undefined, judge: Judge) {
  if (value == null || !isSpeed(judge)) return measure(value);
  return judge === "solve_steps" ? count(value) : duration(value);
}
