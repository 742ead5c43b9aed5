import { Group, Text, Title } from "@mantine/core";
import { clamp, getHotkeyHandler } from "@mantine/hooks";
import { type PointerEvent, type ReactNode, useMemo, useState } from "react";
import type { MapCell, PolicyMap } from "../api/types";
import { groupColor, usePalette } from "../charts/colors";
import { measure } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Edges } from "./Actions";
import classes from "./maps.module.css";
import { valueScale } from "./WorldMap";

type Axes = NonNullable<PolicyMap["axes"]>;
const mix = (color: string, share: number) =>
  `color-mix(in oklab, ${color} ${Math.round(100 * share)}%, var(--deck-panel))`;
const STANDINGS: Record<string, string> = {
  unvisited: "var(--deck-well)",
  dead: "var(--deck-ink)",
};

interface Props {
  map: PolicyMap;
  axes: Axes;
  title: string;
  colors: string[];
  legend: ReactNode;
  pointed: number;
  onPoint: (cell: number) => void;
}

function Plane({ map, axes, title, colors, legend, pointed, onPoint }: Props) {
  const { columns, cells, trail, observation_names: names } = map;
  const rows = cells.length / columns;
  const [across, up] = axes;
  const [x, y] = [pointed % columns, Math.floor(pointed / columns)];
  const tiles = useMemo(
    () =>
      colors.map((fill, place) => (
        <rect
          key={place}
          x={place % columns}
          y={Math.floor(place / columns)}
          width={1.02}
          height={1.02}
          style={{ fill }}
        />
      )),
    [colors, columns],
  );
  const pointAt = (column: number, row: number) =>
    onPoint(clamp(row, 0, rows - 1) * columns + clamp(column, 0, columns - 1));
  function point({ currentTarget, clientX, clientY }: PointerEvent) {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    pointAt(
      Math.floor(((clientX - left) / width) * columns),
      Math.floor(((clientY - top) / height) * rows),
    );
  }
  const arrows = getHotkeyHandler([
    ["ArrowLeft", () => pointAt(x - 1, y)],
    ["ArrowRight", () => pointAt(x + 1, y)],
    ["ArrowUp", () => pointAt(x, y - 1)],
    ["ArrowDown", () => pointAt(x, y + 1)],
  ]);
  return (
    <Panel p="md" pt="sm">
      <Group justify="space-between" mb={10} gap={4}>
        <Title order={3}>{title}</Title>
        <div className={classes.legend}>{legend}</div>
      </Group>
      <div className={classes.plane}>
        {[up, across].map(({ dimension, low, high }) => (
          <div key={dimension} className={classes.axis}>
            <span>{measure(low)}</span>
            <b>{names[dimension]}</b>
            <span>{measure(high)}</span>
          </div>
        ))}
        <svg
          viewBox={`0 0 ${columns} ${rows}`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`${title} map`}
          tabIndex={0}
          onKeyDown={(event) => arrows(event.nativeEvent)}
          onPointerMove={point}
          onPointerDown={point}
        >
          <g shapeRendering="crispEdges">{tiles}</g>
          <polyline points={trail.join(" ")} />
          {cells[pointed]?.edges.map(({ to }, place) => {
            const end =
              to && `${(to[across.dimension] ?? 0) + 0.5},${rows - (to[up.dimension] ?? 0) - 0.5}`;
            return (
              end && (
                <g key={place} data-edge>
                  <polyline points={`${x + 0.5},${y + 0.5} ${end}`} />
                  <polyline points={`${end} ${end}`} data-end />
                </g>
              )
            );
          })}
          <rect x={x} y={y} width={1} height={1} data-pointed />
        </svg>
      </div>
    </Panel>
  );
}

const Swatch = ({ color, children }: { color: string; children: ReactNode }) => (
  <span>
    <i style={{ background: color }} />
    {children}
  </span>
);

const Ramp = ({ low, high, colors }: { low: number; high: number; colors: string[] }) => (
  <span>
    {measure(low)}
    <i
      style={{
        width: 72,
        marginLeft: 6,
        background: `linear-gradient(to right, ${colors.join()})`,
      }}
    />
    {measure(high)}
  </span>
);

/** Action and value over two numbers of the observation. `output` picks one of several actions. */
export function PlaneMap({ map, axes, output }: { map: PolicyMap; axes: Axes; output: number }) {
  const { cells, columns, trail, action_names: names, action_bounds } = map;
  const palette = usePalette();
  const [hovered, setHovered] = useState<number>();
  const [x = 0, y = 0] = trail[0] ?? [];
  const start = Math.floor(y) * columns + Math.floor(x);
  const pointed = [hovered, start].find((place) => place !== undefined && cells[place]) ?? 0;
  const bounds = action_bounds?.[output];
  const { low, high, shade, actions, values } = useMemo(() => {
    const scale = valueScale(cells);
    function colorOf({ choice }: MapCell) {
      const action = choice[output] ?? 0;
      if (!bounds) return mix(groupColor(action, palette), 0.72);
      const signed = clamp((2 * (action - bounds[0])) / (bounds[1] - bounds[0]) - 1, -1, 1);
      return mix(signed < 0 ? palette.accent : palette.evaluation, 0.85 * Math.abs(signed));
    }
    return {
      ...scale,
      actions: cells.map((cell) => STANDINGS[cell.kind] ?? colorOf(cell)),
      values: cells.map((cell) => STANDINGS[cell.kind] ?? scale.shade(cell.value)),
    };
  }, [cells, output, bounds, palette]);
  const present = new Set(cells.flatMap(({ kind, choice }) => [kind, choice[output]]));
  const standings = Object.entries(STANDINGS).map(
    ([kind, color]) =>
      present.has(kind as MapCell["kind"]) && (
        <Swatch key={kind} color={color}>
          {kind}
        </Swatch>
      ),
  );
  const choices = bounds ? (
    <Ramp
      low={bounds[0]}
      high={bounds[1]}
      colors={[palette.accent, palette.panel, palette.evaluation]}
    />
  ) : (
    names.map(
      (name, place) =>
        present.has(place) && (
          <Swatch key={place} color={mix(groupColor(place, palette), 0.72)}>
            {name}
          </Swatch>
        ),
    )
  );
  const shared = { map, axes, pointed, onPoint: setHovered };
  const cell = cells[pointed] as MapCell;
  const does = cell.choice.map((each, place) =>
    bounds ? `${names[place]} ${measure(each)}` : names[each],
  );
  return (
    <>
      <div className={classes.planes}>
        <Plane
          {...shared}
          title={bounds ? `Action: ${names[output]}` : "Action"}
          colors={actions}
          legend={
            <>
              {choices}
              {standings}
            </>
          }
        />
        {low <= high && (
          <Plane
            {...shared}
            title={map.value_kind === "value" ? "Value" : "Score"}
            colors={values}
            legend={<Ramp low={low} high={high} colors={[shade(low), shade(high)]} />}
          />
        )}
      </div>
      <div>
        <Text size="sm">
          In the marked cell{cell.kind !== "open" && `, which is ${cell.kind}`}:{" "}
          <b>{does.slice(0, 8).join(", ")}</b>
          {cell.value !== null && (
            <>
              , {map.value_kind} <b>{measure(cell.value)}</b>
            </>
          )}
          .{" "}
          <Text span inherit c="dimmed">
            The line is the episode from seed 0.
            {map.observation_names.length > 2 &&
              " The other numbers are held at their medians in it."}
          </Text>
        </Text>
        <Edges names={names} edges={cell.edges} />
      </div>
    </>
  );
}
