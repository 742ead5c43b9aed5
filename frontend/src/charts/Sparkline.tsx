interface Props {
  y: (number | null)[];
  /** Evenly spaced if left out. */
  x?: number[];
  height: number;
  color?: string;
}

function toPercent(values: number[]) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (value: number) => (high > low ? (100 * (value - low)) / (high - low) : 50);
}

/** A bare line, cheap enough to redraw with every frame. */
export function Sparkline({ x, y, height, color = "var(--deck-accent)" }: Props) {
  const points = y.flatMap((value, index) =>
    value === null ? [] : [{ x: x?.[index] ?? index, y: value }],
  );
  const across = toPercent(points.map((point) => point.x));
  const up = toPercent(points.map((point) => point.y));
  return (
    <svg
      viewBox="0 -6 100 112"
      preserveAspectRatio="none"
      width="100%"
      height={height}
      display="block"
      aria-hidden
    >
      <polyline
        points={points.map((point) => `${across(point.x)},${100 - up(point.y)}`).join(" ")}
        fill="none"
        stroke={color}
        strokeWidth={1.6}
        strokeLinejoin="round"
        vectorEffect="non-scaling-stroke"
      />
    </svg>
  );
}
