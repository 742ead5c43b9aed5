import { ActionIcon, type ElementProps } from "@mantine/core";
import {
  IconArrowBarToUp,
  IconArrowDown,
  IconArrowUp,
  IconGripVertical,
} from "@tabler/icons-react";
import { Link } from "react-router";
import { useWatchOnly } from "../api/session";
import type { Run } from "../api/types";
import type { Destination } from "../api/workers";
import classes from "./workers.module.css";

interface Props extends ElementProps<"li"> {
  run: Run;
  position: number;
  last: number;
  onMove: (destination: Destination) => void;
}

export function QueuedRun({ run, position, last, onMove, ...dragging }: Props) {
  const movable = !useWatchOnly() && last > 1;
  const moves = [
    { label: "Move to the front", icon: IconArrowBarToUp, to: () => 1, end: 1 },
    { label: "Move up", icon: IconArrowUp, to: (from: number) => from - 1, end: 1 },
    { label: "Move down", icon: IconArrowDown, to: (from: number) => from + 1, end: last },
  ];
  return (
    <li className={classes.queued} draggable={movable} {...dragging}>
      {movable && <IconGripVertical size={16} className={classes.grip} aria-hidden />}
      <span className={classes.position}>{position}</span>
      <div className={classes.text}>
        <Link to={`/runs/${run.id}`} className={classes.name} draggable={false}>
          {run.name}
        </Link>
        <span className={classes.note}>
          Seed {run.spec.seed} · {run.activity}
        </span>
      </div>
      {movable &&
        moves.map(({ label, icon: Symbol, to, end }) => (
          // Never `disabled`, which would drop the focus of a run that has reached an end.
          <ActionIcon
            key={label}
            variant="subtle"
            color="gray"
            size={30}
            title={label}
            aria-label={`${label}: ${run.name}`}
            aria-disabled={position === end}
            className={classes.move}
            onClick={() => onMove(to)}
          >
            <Symbol size={16} />
          </ActionIcon>
        ))}
    </li>
  );
}
