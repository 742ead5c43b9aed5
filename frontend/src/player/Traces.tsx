import type { Frame } from "../api/types";
import { Sparkline } from "../charts/Sparkline";
import { measure } from "../ui/format";
import classes from "./player.module.css";

const MOST_ACTIONS = 8;

function tracesOf(frames: Frame[], field: "observation" | "action", color: string) {
  const size = Math.max(...frames.map((frame) => frame[field].length));
  return Array.from({ length: size }, (_, index) => ({
    name: size > 1 ? `${field} ${index}` : field,
    values: frames.map((frame) => frame[field][index] ?? null),
    color,
  }));
}

/** Stands in for the video of an environment that draws nothing. */
export function Traces({ frames, compact }: { frames: Frame[]; compact?: boolean }) {
  const traces = [
    {
      name: "reward",
      values: frames.map((frame) => (frame.step ? frame.reward : null)),
      color: "var(--deck-ink)",
    },
    ...tracesOf(frames, "action", "var(--deck-evaluation)").slice(0, compact ? 1 : MOST_ACTIONS),
    ...tracesOf(frames, "observation", "var(--deck-accent)").slice(0, compact ? 2 : undefined),
  ];
  const height = compact || traces.length > 8 ? 22 : 44;
  return (
    <div
      className={classes.traces}
      data-compact={compact || undefined}
      tabIndex={compact ? undefined : 0}
    >
      {traces.map(({ name, values, color }) => (
        <div key={name}>
          <div className={classes.traceName}>
            {name} {!compact && <b>{measure(values.at(-1))}</b>}
          </div>
          <Sparkline y={values} height={height} color={color} />
        </div>
      ))}
    </div>
  );
}
