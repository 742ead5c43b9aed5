import type { Data } from "plotly.js";

/** What the y axis must include, where the data differ only by rounding and would fill it. */
export function roomAroundFlatLine(data: Data[]): [number, number] | undefined {
  let [low, high] = [Infinity, -Infinity];
  for (const trace of data) {
    for (const value of (trace as { y?: Iterable<unknown> }).y ?? []) {
      if (typeof value === "number") [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  if (low > high || high - low > 1e-9 * Math.abs(high)) return undefined;
  const room = Math.abs(high) / 2 || 1;
  return [low - room, high + room];
}
