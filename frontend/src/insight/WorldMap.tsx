import { clamp } from "@mantine/hooks";
import type { PolicyMap } from "../api/types";
import classes from "./maps.module.css";

const TURNS: Record<string, number> = { right: 0, down: 90, left: 180, up: 270 };

/** From 0 at the lowest value of the cells that count to 1 at the highest. */
export function valueScale(cells: PolicyMap["cells"]) {
  const values = cells.flatMap(({ value, kind }) =>
    kind === "open" || kind === "start" ? (value ?? []) : [],
  );
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const shade = (value: number | null, most = 100) => {
    const share = value === null || !(high > low) ? 0 : (value - low) / (high - low);
    return `color-mix(in oklab, var(--deck-accent) ${Math.round(5 + (most - 5) * clamp(share, 0, 1))}%, var(--deck-panel))`;
  };
  return { low, high, shade };
}

/** A grid world, with the policy's arrow and value on each tile. */
export function WorldMap({ map: { cells, columns, action_names, trail } }: { map: PolicyMap }) {
  const rows = cells.length / columns;
  const { shade } = valueScale(cells);
  const corner = (place: number) =>
    `translate(${(place % columns) * 100} ${Math.floor(place / columns) * 100})`;
  return (
    <svg
      className={classes.world}
      viewBox={`0 0 ${100 * columns} ${100 * rows}`}
      role="img"
      aria-label="Policy map"
    >
      {cells.map(({ kind, value }, place) => (
        <rect
          key={place}
          transform={corner(place)}
          x={3}
          y={3}
          width={94}
          height={94}
          rx={12}
          data-kind={kind}
          style={kind === "goal" || kind === "hazard" ? undefined : { fill: shade(value, 60) }}
        />
      ))}
      <polyline points={trail.map(([x, y]) => `${100 * x},${100 * y}`).join(" ")} />
      {cells.map(({ kind, choice: [action = 0], value, label, wall }, place) => {
        const name = action_names[action] ?? "";
        const ends = kind === "goal" || kind === "hazard";
        return (
          <g key={place} transform={corner(place)}>
            {ends ? (
              <text x={50} y={61} fontSize={32} data-kind={kind}>
                {kind === "goal" ? "★" : "×"}
              </text>
            ) : name in TURNS ? (
              <path
                d="M-14 0H14M3-11L14 0L3 11"
                style={{ transform: `translate(50px, 50px) rotate(${TURNS[name]}deg)` }}
              />
            ) : (
              <text x={50} y={56} fontSize={17} fontWeight={650}>
                {name}
              </text>
            )}
            {!ends && value !== null && (
              <text x={91} y={88} fontSize={13} textAnchor="end">
                {value.toFixed(Math.abs(value) < 10 ? 2 : 1)}
              </text>
            )}
            <text x={18} y={25} fontSize={15} fontWeight={700}>
              {label}
            </text>
            {wall && <line x1={100} x2={100} y1={2} y2={98} />}
          </g>
        );
      })}
    </svg>
  );
}
