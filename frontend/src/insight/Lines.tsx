import { type PointerEvent, useMemo } from "react";
import { measure } from "../ui/format";
import classes from "./insight.module.css";
import type { Playhead } from "./usePlayhead";

interface Line {
  values: (number | null)[];
  color: string;
}

interface Props {
  lines: Line[];
  playhead: Playhead;
  height?: number;
  /** Writes the lowest and highest value. */
  scale?: boolean;
}

function trace(lines: Line[]) {
  const all = lines.flatMap(({ values }) => values.flatMap((value) => value ?? []));
  const [low, high] = [Math.min(...all), Math.max(...all)];
  const last = Math.max(1, ...lines.map(({ values }) => values.length - 1));
  const top = (value: number) => (high > low ? (100 * (high - value)) / (high - low) : 50);
  const points = lines.map(({ values }) =>
    values
      .flatMap((value, at) => (value === null ? [] : `${(100 * at) / last},${top(value)}`))
      .join(" "),
  );
  return { low, high, last, top, points };
}

/** Numbers over an episode, with the playhead on them. Dragging moves it. */
export function Lines({ lines, playhead: { index, seek }, height, scale }: Props) {
  const { low, high, last, top, points } = useMemo(() => trace(lines), [lines]);
  const left = `${(100 * index) / last}%`;
  function scrub({ currentTarget, clientX, buttons, pointerId }: PointerEvent) {
    if (!buttons) return;
    currentTarget.setPointerCapture(pointerId);
    const box = currentTarget.getBoundingClientRect();
    seek(((clientX - box.left) / box.width) * last);
  }
  return (
    <div className={classes.lines} style={{ height }} onPointerDown={scrub} onPointerMove={scrub}>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
        {lines.map(({ color }, at) => (
          <polyline key={at} points={points[at]} stroke={color} />
        ))}
      </svg>
      {scale && low <= high && (
        <>
          <small style={{ top: 0 }}>{measure(high)}</small>
          <small style={{ bottom: 0 }}>{measure(low)}</small>
        </>
      )}
      <hr style={{ left }} />
      {lines.map(({ values, color }, at) => {
        const place = Math.min(index, values.length - 1);
        const value = values[place];
        return (
          value != null && (
            <i
              key={at}
              style={{ left: `${(100 * place) / last}%`, top: `${top(value)}%`, color }}
            />
          )
        );
      })}
    </div>
  );
}
