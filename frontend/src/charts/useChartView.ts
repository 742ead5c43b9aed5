import { useMemo } from "react";
import type { Axis } from "../api/types";
import { useUrlState } from "../ui/useUrlState";
import { usePalette } from "./colors";
import type { View } from "./figures";
import type { Range } from "./Plot";

export const AXES: { value: Axis; label: string }[] = [
  { value: "step", label: "Steps" },
  { value: "episode", label: "Episodes" },
  { value: "seconds", label: "Time" },
];

/** The x axis and zoom that all charts of a page share. They live in the address. */
export function useChartView() {
  const [query, change] = useUrlState();
  const axis = AXES.find(({ value }) => value === query.get("x"))?.value ?? "step";
  const zoom = query.get("zoom");
  const palette = usePalette();
  const view = useMemo((): View => {
    const [start = NaN, end = NaN] = zoom?.split("_").map(Number) ?? [];
    const valid = Number.isFinite(end - start) && start < end;
    return { axis, palette, range: valid ? [start, end] : undefined };
  }, [axis, zoom, palette]);
  return {
    view,
    seriesQuery: { x: axis, start: view.range?.[0], end: view.range?.[1] },
    setAxis: (x: string) => change({ x, zoom: null }),
    setRange: (range: Range | undefined) =>
      change({ zoom: range?.map((edge) => Number(edge.toFixed(3))).join("_") }),
  };
}
