import { Center } from "@mantine/core";
import type { Data } from "plotly.js";
import { useMemo } from "react";
import type { Sweep } from "../api/types";
import { layoutOf, type View } from "../charts/figures";
import { type Figure, Plot } from "../charts/Plot";
import { useChartView } from "../charts/useChartView";
import { isSpeed } from "../compare/judges";
import classes from "./sweeps.module.css";

function historyFigure({ trials, judge, planned }: Sweep, view: View): Figure {
  const { accent, raw, muted } = view.palette;
  const scored = trials.filter(({ value }) => value !== null);
  const without = trials.filter(({ value, state }) => value === null && state !== "running");
  const x = scored.map(({ number }) => number);
  const y = scored.map(({ value }) => value ?? 0);
  const best = isSpeed(judge) ? Math.min : Math.max;
  const data: Data[] = [
    {
      x,
      y: y.map((_, at) => best(...y.slice(0, at + 1))),
      mode: "lines",
      hoverinfo: "skip",
      line: { color: raw, width: 2, shape: "hv" },
    },
    {
      x,
      y,
      mode: "markers",
      marker: { color: accent, size: 8 },
      hovertemplate: "Trial %{x}: %{y}<extra></extra>",
    },
    {
      x: without.map(({ number }) => number),
      y: without.map(() => 0),
      text: without.map(({ state }) => (state === "complete" ? "no result" : state)),
      yaxis: "y2",
      mode: "markers",
      marker: { symbol: "x-thin", size: 6, line: { color: muted, width: 1.5 } },
      hovertemplate: "Trial %{x}: %{text}<extra></extra>",
    },
  ];
  const layout = layoutOf({ ...view, axis: "step", range: [0, planned + 1] });
  return {
    data,
    layout: {
      ...layout,
      hovermode: "closest",
      dragmode: false,
      xaxis: { ...layout.xaxis, anchor: "y2" },
      yaxis: { ...layout.yaxis, domain: [0.1, 1] },
      yaxis2: { domain: [0, 0.08], visible: false, fixedrange: true },
    },
  };
}

export function History({ sweep }: { sweep: Sweep }) {
  const { view } = useChartView();
  const figure = useMemo(() => historyFigure(sweep, view), [sweep, view]);
  return (
    <Center className={classes.history}>
      <Plot figure={figure} label="Each trial's result, in order" />
    </Center>
  );
}
