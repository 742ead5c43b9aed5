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
import classes from "./workers.module.css";

interface Props extends ElementProps<"li"> {
  run: Run;
  position: number;
  last: number;
  onMove: (position: number) => void;
}

export function QueuedRun({ run, position, last, onMove, ...dragging }: Props) {
  const movable = !useWatchOnly() && last > 1;
  const moves = [
    { label: "Move to the front", icon: IconArrowBarToUp, to: 1 },
    { label: "Move up", icon: IconArrowUp, to: Math.max(position - 1, 1) },
    { label: "Move down", icon: IconArrowDown, to: Math.min(position + 1, last) },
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
        moves.map(({ label, icon: Symbol, to }) => (
          // Never `disabled`, which would drop the focus of a run that has reached an end.
          <ActionIcon
            key={label}
            variant="subtle"
            color="gray"
            size={30}
            title={label}
            aria-label={`${label}: ${run.name}`}
            aria-disabled={to === position}
            className={classes.move}
            onClick={() => to !== position && onMove(to)}
          >
            <Symbol size={16} />
          </ActionIcon>
        ))}
    </li>
  );
}
