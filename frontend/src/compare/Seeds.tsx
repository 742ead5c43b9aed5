/** A group's single runs: as cells that fill as they train, and as dots on a shared scale. */

import { clamp } from "@mantine/hooks";
import { Link } from "react-router";
import type { Estimate, Judge, Member } from "../api/types";
import classes from "./compare.module.css";
import { judged } from "./judges";

export function SeedCells({ runs, judge, color }: { runs: Member[]; judge: Judge; color: string }) {
  return (
    <span className={classes.cells} style={{ color }}>
      {runs.map(({ id, seed, status, progress, value }) => {
        const label = `Seed ${seed}: ${value === null ? status : judged(value, judge)}`;
        const filled = status === "finished" ? 1 : progress;
        return (
          <Link key={id} to={`/runs/${id}`} title={label} aria-label={label} data-status={status}>
            <i style={{ height: `${filled * 100}%` }} />
          </Link>
        );
      })}
    </span>
  );
}

interface StripProps {
  values: number[];
  estimate: Estimate | null;
  /** The lowest and highest value in the table. An interval that passes them runs off the edge. */
  scale: [number, number];
  color: string;
}

export function Strip({ values, estimate, scale: [least, most], color }: StripProps) {
  const share = (value: number) => (most > least ? (value - least) / (most - least) : 0.5);
  const at = (value: number) => clamp(8 + 84 * share(value), 0, 100);
  const { iqm, low, high } = estimate ?? {};
  return (
    <svg className={classes.strip} style={{ color }} aria-hidden>
      <line x1="0" x2="100%" y1="12" y2="12" stroke="var(--deck-line)" />
      {low != null && high != null && (
        <rect x={`${at(low)}%`} width={`${at(high) - at(low)}%`} y="5" height="14" opacity="0.16" />
      )}
      {values.map((value, index) => (
        <circle key={index} cx={`${at(value)}%`} cy={10 + (index % 3) * 2} r="3" opacity="0.6" />
      ))}
      {iqm != null && (
        <rect x={`${at(iqm)}%`} y="2" width="2" height="20" transform="translate(-1)" />
      )}
    </svg>
  );
}
