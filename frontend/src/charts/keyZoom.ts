import type { Range } from "./Plot";

/** How far each key moves the start and the end, in shares of the range. */
const MOVES: Record<string, Range> = {
  "+": [0.25, -0.25],
  "=": [0.25, -0.25],
  "-": [-0.5, 0.5],
  ArrowLeft: [-0.25, -0.25],
  ArrowRight: [0.25, 0.25],
};

/** The range after a key press, if it is one that zooms or pans. */
export function rangeAfter(key: string, [start, end]: Range): Range | undefined {
  const [first, last] = MOVES[key]?.map((share) => share * (end - start)) ?? [];
  return first === undefined || last === undefined ? undefined : [start + first, end + last];
}
