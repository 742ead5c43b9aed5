import { expect, test } from "vitest";
import { palettes } from "../app/theme";
import { type Learning, learningFigure, metricFigure, type View } from "./figures";

const series = { key: "", count: 3, x: [1, 2, 3], y: [0, null, 1], mean: [0, 0, 0.5], window: 100 };
const view: View = { axis: "episode", range: undefined, palette: palettes.light };
const learning: Learning = {
  returns: series,
  evaluations: undefined,
  goal: undefined,
  solved: null,
  marks: [],
};

test("a mark's text stays text", () => {
  const mark = {
    kind: "mark",
    text: '<a href="x">&</a>',
    step: 9,
    episode: 2,
    seconds: 1,
  } as const;
  const { layout } = learningFigure({ ...learning, marks: [mark] }, view);
  expect(layout.annotations).toMatchObject([
    { x: 2, hovertext: '&lt;a href="x"&gt;&amp;&lt;/a&gt;' },
  ]);
});

test("a goal of zero is drawn, and the solved point lies on the chosen axis", () => {
  const solved = { step: 900, episode: 3, seconds: 1 };
  const { layout } = learningFigure({ ...learning, goal: 0, solved }, view);
  expect(layout.shapes).toMatchObject([
    { y0: 0, y1: 0 },
    { x0: 3, x1: 3 },
  ]);
});

test("a loss is drawn unsmoothed with its gaps, and a success as a rate", () => {
  expect(metricFigure(series, "plain", view).data).toMatchObject([{ y: [0, null, 1] }]);
  expect(metricFigure(series, "rate", view).data).toMatchObject([{ y: [0, 0, 0.5] }]);
});
