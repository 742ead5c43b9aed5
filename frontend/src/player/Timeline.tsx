import { Tooltip } from "@mantine/core";
import { useThrottledCallback } from "@mantine/hooks";
import { type CSSProperties, useState } from "react";
import type { Run } from "../api/types";
import { count, measure } from "../ui/format";
import classes from "./player.module.css";
import { useTimeline } from "./useTimeline";

export const describeSnapshot = ({ step, mean }: { step: number; mean: number | null }) =>
  `Step ${count(step)}${mean === null ? "" : `, return ${measure(mean)}`}`;

/** A bar for each snapshot, as high as its evaluation. Dragging travels through training. */
export function Timeline({ run }: { run: Run }) {
  const { snapshots, current, setSnapshot } = useTimeline(run);
  const [dragged, setDragged] = useState<number>();
  const [hovered, setHovered] = useState(0);
  // Each change starts a player.
  const choose = useThrottledCallback(setSnapshot, 200);
  if (dragged !== undefined && snapshots[dragged] === current) setDragged(undefined);
  const means = snapshots.flatMap(({ mean }) => mean ?? []);
  const [low, high] = [Math.min(...means), Math.max(...means)];
  const share = (mean: number | null) =>
    mean === null ? 0 : high > low ? (mean - low) / (high - low) : 1;
  const place = dragged ?? (current ? snapshots.indexOf(current) : undefined);
  const pointed = snapshots[dragged ?? hovered];
  const chosen = snapshots[place ?? -1];
  return (
    <Tooltip.Floating
      label={pointed && describeSnapshot(pointed)}
      position="top"
      disabled={!pointed}
    >
      <div
        className={classes.timeline}
        style={{ "--bar": `${100 / snapshots.length}%` } as CSSProperties}
        onPointerMove={({ currentTarget, clientX }) => {
          const { left, width } = currentTarget.getBoundingClientRect();
          setHovered(Math.floor(((clientX - left) / width) * snapshots.length));
        }}
      >
        {snapshots.map(({ id, mean }, index) => (
          <span
            key={id}
            data-current={index === place || undefined}
            style={{ height: `${18 + 82 * share(mean)}%` }}
          />
        ))}
        <input
          type="range"
          aria-label="Training timeline"
          aria-valuetext={chosen ? describeSnapshot(chosen) : "Live"}
          disabled={!snapshots.length}
          max={snapshots.length - 1}
          value={place ?? snapshots.length - 1}
          // After a drag, the arrow keys are the open tool's again.
          onPointerUp={(event) => event.currentTarget.blur()}
          onChange={({ target: { valueAsNumber } }) => {
            setDragged(valueAsNumber);
            choose(String(snapshots[valueAsNumber]?.id));
          }}
        />
      </div>
    </Tooltip.Floating>
  );
}
