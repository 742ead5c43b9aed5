import { Center, Loader } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import type { Data, Layout, PlotlyHTMLElement, PlotRelayoutEvent } from "plotly.js";
import { type KeyboardEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { roomAroundFlatLine } from "./flatLine";
import { rangeAfter } from "./keyZoom";
import classes from "./Plot.module.css";

export type Range = [number, number];

export interface Figure {
  data: Data[];
  layout: Partial<Layout>;
}

interface Props {
  figure: Figure;
  label: string;
  /** Gets undefined when the zoom is undone. */
  onZoom?: (range: Range | undefined) => void;
}

export const loadPlotly = () => import("./plotly");

/** Not by Suspense, which holds back what follows a fallback for 300 ms. */
export const usePlotly = () =>
  useQuery({
    queryKey: ["plotly"],
    queryFn: async () => (await loadPlotly()).default,
    staleTime: "static",
    gcTime: Infinity,
    structuralSharing: false,
    throwOnError: true,
  }).data;

export const chartLoader = (
  <Loader size="sm" color="gray" role="progressbar" aria-label="Loading the chart" />
);

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "autosize" } as const;

/** Fills its positioned parent. */
export function Plot({ figure, label, onZoom }: Props) {
  const Plotly = usePlotly();
  const { ref: frame, width, height } = useElementSize();
  const graph = useRef<HTMLDivElement>(null);
  // Drawing new data in mid-drag would take the zoom box out of the user's hand.
  const [dragging, setDragging] = useState(false);

  const onRelayout = useEffectEvent((event: PlotRelayoutEvent) => {
    const [start, end] = [event["xaxis.range[0]"], event["xaxis.range[1]"]];
    if (start !== undefined && end !== undefined) onZoom?.([start, end]);
    else if (event["xaxis.autorange"]) onZoom?.(undefined);
  });

  useEffect(() => {
    const element = graph.current;
    if (!Plotly || !element || !width || !height || dragging) return;
    // Unless it takes the data for new, Plotly keeps the picture but forgets the axes' ranges.
    const datarevision = performance.now();
    const layout = { ...structuredClone(figure.layout), width, height, datarevision };
    const include = roomAroundFlatLine(figure.data);
    // Plotly takes a list here, which its types omit.
    if (include) Object.assign((layout.yaxis ??= {}), { autorangeoptions: { include } });
    void Plotly.react(element, figure.data, layout, CONFIG);
    const plot = element as unknown as PlotlyHTMLElement;
    plot.removeAllListeners("plotly_relayout");
    plot.on("plotly_relayout", (event) => onRelayout(event));
  }, [Plotly, figure, width, height, dragging]);

  useEffect(() => {
    const element = graph.current as HTMLDivElement;
    // Plotly ends its drag on the mouseup that follows, so wait for that.
    const release = () => setTimeout(() => setDragging(false), 50);
    window.addEventListener("pointerup", release);
    window.addEventListener("pointercancel", release);
    return () => {
      window.removeEventListener("pointerup", release);
      window.removeEventListener("pointercancel", release);
      Plotly?.purge(element);
    };
  }, [Plotly]);

  function onKeyDown(event: KeyboardEvent) {
    const { key, ctrlKey, metaKey, altKey } = event;
    const drawn = (graph.current as unknown as Partial<PlotlyHTMLElement>).layout;
    if (!drawn || ctrlKey || metaKey || altKey) return;
    const range = rangeAfter(key, drawn.xaxis.range as Range);
    if (!range && key !== "0") return;
    event.preventDefault();
    onZoom?.(range);
  }

  return (
    <div
      ref={frame}
      role="img"
      aria-label={label}
      className={classes.frame}
      tabIndex={onZoom && 0}
      onKeyDown={onKeyDown}
      onPointerDown={() => setDragging(true)}
    >
      {!Plotly && <Center h="100%">{chartLoader}</Center>}
      <div ref={graph} />
    </div>
  );
}
