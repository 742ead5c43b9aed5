import { expect, test } from "vitest";
import type { Band } from "../api/types";
import { palettes } from "../app/theme";
import { bandFigure, dropouts } from "./bands";

const band: Band = {
  label: "<b>DQN</b>",
  runs: 3,
  recorded: 2,
  n: [0, 2, 2, 1, 0],
  center: [null, 1, 2, 9, null],
  low: [null, 0, 1, null, null],
  high: [null, 2, 3, null, null],
  seeds: [],
};

test("the solid line and the band end with the first run, which is marked", () => {
  const curves = { key: "", window: 1, x: [0, 1, 2, 3, 4], bands: [band] };
  const view = { axis: "step", range: undefined, palette: palettes.light } as const;
  const { data } = bandFigure({ ...curves, axis: "step", center: "mean" }, [], view);
  expect(dropouts(band)).toEqual([2]);
  expect(data).toMatchObject([
    { x: [1, 2, 2, 1], y: [0, 1, 3, 2] },
    { y: [null, 1, 2, 9, null] },
    { y: [null, 1, 2, null, null], name: "&lt;b&gt;DQN&lt;/b&gt; (n = 2 of 3)" },
    { x: [2], y: [2] },
  ]);
});
