/** Series become Plotly figures here. */

import type { Data, Layout, ShapeLine } from "plotly.js";
import type { Axis, LogLine, Moment, Series } from "../api/types";
import { FONT, type Palette } from "../app/theme";
import { measure } from "../ui/format";
import type { Figure, Range } from "./Plot";

export interface View {
  axis: Axis;
  range: Range | undefined;
  palette: Palette;
}

/** Plotly reads tags in any label. */
export const asText = (text: string) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const HOVER_TITLES = { step: "Step %{x:,d}", episode: "Episode %{x:,d}", seconds: "%{x:,.1f} s" };

export function layoutOf({ axis, range, palette }: View): Partial<Layout> {
  const scale = {
    gridcolor: palette.grid,
    zeroline: false,
    automargin: true,
    exponentformat: "SI",
    separatethousands: true,
  } as const;
  return {
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { family: FONT, size: 11, color: palette.muted },
    margin: { l: 44, r: 14, t: 14, b: 26, pad: 4 },
    showlegend: false,
    hovermode: "x unified",
    hoverlabel: {
      namelength: -1,
      bgcolor: palette.panel,
      bordercolor: palette.line,
      font: { color: palette.ink },
    },
    // On a touch screen a drag scrolls the page.
    dragmode: globalThis.matchMedia?.("(pointer: coarse)").matches ? false : "zoom",
    xaxis: {
      ...scale,
      ...(range ? { range } : { autorange: true, rangemode: "tozero" }),
      showgrid: false,
      showline: true,
      linecolor: palette.line,
      nticks: 8,
      ticksuffix: axis === "seconds" ? " s" : "",

      // Plotly's type definitions lack this attribute.
      ...{ unifiedhovertitle: { text: HOVER_TITLES[axis] } },
      spikecolor: palette.muted,
      spikethickness: -2,
      spikedash: "solid",
    },
    yaxis: { ...scale, fixedrange: true, nticks: 7, hoverformat: ",.5~r" },
  };
}

function line(name: string, x: number[], y: (number | null)[], color: string, width: number): Data {
  return {
    type: "scatter",
    // Copies of an environment can all end their first episodes at one step.
    mode: x[0] === x.at(-1) ? "markers" : "lines",
    name,
    x,
    y,
    line: { color, width },
    marker: { color },
  };
}

export const meanLabel = (series: Series) => `Mean of last ${series.window}`;

const rawAndMean = (series: Series, { raw, accent }: Palette) => [
  line("This episode", series.x, series.y, raw, 1),
  line(meanLabel(series), series.x, series.mean, accent, 2.25),
];

export type Style = "plain" | "smoothed" | "rate";

export function metricFigure(series: Series, style: Style, view: View): Figure {
  const layout = layoutOf(view);
  const { accent } = view.palette;
  layout.yaxis = { ...layout.yaxis, nticks: 5 };
  layout.xaxis = { ...layout.xaxis, nticks: 5 };
  if (style === "smoothed") return { data: rawAndMean(series, view.palette), layout };
  if (style === "plain") return { data: [line("Value", series.x, series.y, accent, 1.5)], layout };
  layout.yaxis = { ...layout.yaxis, range: [-0.03, 1.03], tickformat: ".0%", hoverformat: ".0%" };
  return { data: [line(meanLabel(series), series.x, series.mean, accent, 2.25)], layout };
}

export interface Learning {
  returns: Series;
  evaluations: Series | undefined;
  goal: number | undefined;
  solved: Moment | null;
  marks: LogLine[];
  branch?: Branch;
  /** The snapshot that plays. */
  playing?: Moment;
}

interface Branch {
  at: Moment;
  /** From the branch point on. A deleted parent has none. */
  parentReturns: Series | undefined;
}

function part(series: Series, first: number, stop?: number): Series {
  const { x, y, mean } = series;
  return {
    ...series,
    x: x.slice(first, stop),
    y: y.slice(first, stop),
    mean: mean.slice(first, stop),
  };
}

/** The parent's whole curve in grey, and the fork's growing out of it. */
function branching(returns: Series, { at, parentReturns }: Branch, { axis, palette }: View) {
  const inherited = (series: Series) => series.x.findLastIndex((x) => x <= at[axis]) + 1;
  const before = part(returns, 0, inherited(returns));
  const after = part(parentReturns ?? before, inherited(parentReturns ?? before));
  const x = [...before.x, ...after.x];
  const mean = [...before.mean, ...after.mean];
  return [
    { ...line("Episode", before.x, before.y, palette.line, 1), hoverinfo: "skip" as const },
    line("Parent", x, mean, palette.muted, 1.75),
    ...rawAndMean(part(returns, Math.max(before.x.length - 1, 0)), palette),
  ];
}

const dotted = (color: string) => ({ color, width: 1, dash: "dot" as const });

const upright = (x: number, line: Partial<ShapeLine>) =>
  ({ type: "line", yref: "paper", x0: x, x1: x, y0: 0, y1: 1, line }) as const;

export function learningFigure(learning: Learning, view: View): Figure {
  const { returns, evaluations, goal, solved, marks, branch, playing } = learning;
  const { axis, palette } = view;
  const data: Data[] = branch ? branching(returns, branch, view) : rawAndMean(returns, palette);
  const shapes: Layout["shapes"] = [];
  const annotations: Layout["annotations"] = [];

  if (evaluations) {
    data.push({
      type: "scatter",
      mode: "lines+markers",
      name: "Evaluation",
      x: evaluations.x,
      y: evaluations.y,
      line: { color: palette.evaluation, width: 1 },
      marker: { size: 7, color: palette.evaluation, line: { color: palette.panel, width: 1.5 } },
    });
  }
  if (goal !== undefined) {
    shapes.push({
      type: "line",
      xref: "paper",
      x0: 0,
      x1: 1,
      y0: goal,
      y1: goal,
      line: { color: palette.muted, width: 1, dash: "4px,4px" as "dash" },
    });
    annotations.push({
      text: `Goal ${measure(goal)}`,
      xref: "paper",
      x: 0,
      y: goal,
      xanchor: "left",
      yanchor: "bottom",
      showarrow: false,
    });
  }
  for (const mark of marks) {
    shapes.push(upright(mark[axis], dotted(palette.muted)));
    annotations.push({
      text: "▾",
      hovertext: asText(mark.text),
      yref: "paper",
      x: mark[axis],
      y: 1,
      yanchor: "middle",
      showarrow: false,
      font: { size: 16 },
    });
  }
  if (playing) {
    const band = { color: palette.evaluation, width: 9 };
    shapes.push({ ...upright(playing[axis], band), layer: "below", opacity: 0.28 });
  }
  if (solved) {
    shapes.push(upright(solved[axis], dotted(palette.accent)));
    annotations.push({
      text: "<b>Solved</b>",
      yref: "paper",
      x: solved[axis],
      y: 0,
      xanchor: "right",
      yanchor: "bottom",
      xshift: -6,
      showarrow: false,
      font: { color: palette.accent },
    });
  }
  return { data, layout: { ...layoutOf(view), shapes, annotations } };
}
