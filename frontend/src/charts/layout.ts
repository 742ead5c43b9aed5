import { metricFigure, type View } from "./figures";

const NO_SERIES = { key: "", count: 0, x: [], y: [], mean: [], window: 1 };

export const layoutOf = (view: View) => metricFigure(NO_SERIES, "plain", view).layout;
