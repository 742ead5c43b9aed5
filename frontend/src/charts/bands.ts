/** Groups of runs as a figure: a line and a band for each. */

import type { Data } from "plotly.js";
import type { Band, Curves } from "../api/types";
import { groupColor } from "./colors";
import { asText, layoutOf, type View } from "./figures";
import type { Figure } from "./Plot";

export const sizeOf = ({ recorded, runs }: Band) =>
  recorded === runs ? `n = ${runs}` : `n = ${recorded} of ${runs}`;

/** Where runs drop out of the line, because they have ended or not got further. */
export const dropouts = ({ n }: Band) =>
  n.flatMap((count, at) => ((n[at + 1] ?? count) < count && n[at + 1] ? [at] : []));

function tracesOf(band: Band, x: number[], color: string) {
  const name = asText(band.label);
  const quiet = { type: "scatter", mode: "lines", hoverinfo: "skip", showlegend: false } as const;
  const whole = (at: number) => band.n[at] === band.recorded;
  const inside = x.map((_, at) => at).filter((at) => band.low[at] != null);
  const back = inside.toReversed();
  const ends = dropouts(band);
  const below: Data[] = [
    {
      ...quiet,
      x: [...inside, ...back].map((at) => x[at] ?? null),
      y: [...inside.map((at) => band.low[at] ?? null), ...back.map((at) => band.high[at] ?? null)],
      fill: "toself",
      fillcolor: `${color}2b`,
      line: { width: 0 },
    },
    ...band.seeds.map(({ y }) => ({ ...quiet, x, y, opacity: 0.45, line: { color, width: 0.8 } })),
  ];
  const above: Data[] = [
    {
      ...quiet,
      name,
      x,
      y: band.center,
      customdata: band.n,
      hoverinfo: "all",
      hovertemplate: "%{y} (n = %{customdata})",
      line: { color, width: 1.4, dash: "2px,3px" as "dot" },
    },
    {
      ...quiet,
      name: `${name} (${sizeOf(band)})`,
      showlegend: true,
      x,
      y: band.center.map((value, at) => (whole(at) ? value : null)),
      line: { color, width: 2.25 },
    },
    {
      ...quiet,
      mode: "markers",
      x: ends.map((at) => x[at] ?? null),
      y: ends.map((at) => band.center[at] ?? null),
      marker: { symbol: "line-ns", size: 8, line: { color, width: 1.5 } },
    },
  ];
  return { below, above };
}

export function bandFigure({ bands, x }: Curves, hidden: number[], view: View): Figure {
  const traces = bands.flatMap((band, index) =>
    band.recorded && !hidden.includes(index)
      ? [tracesOf(band, x, groupColor(index, view.palette))]
      : [],
  );
  const data = [...traces.flatMap(({ below }) => below), ...traces.flatMap(({ above }) => above)];
  const layout = layoutOf(view);
  return {
    data: data.filter((trace) => "x" in trace && (trace.x as unknown[]).length),
    layout: {
      ...layout,
      hovermode: traces.length > 12 ? "closest" : layout.hovermode,
    },
  };
}
