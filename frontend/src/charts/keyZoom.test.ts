import { expect, test } from "vitest";
import { rangeAfter } from "./keyZoom";

test.each([
  ["+", [125, 175]],
  ["-", [50, 250]],
  ["ArrowRight", [125, 225]],
  ["Tab", undefined],
])("%s takes the range from 100 to 200 to %s", (key, range) =>
  expect(rangeAfter(key, [100, 200])).toEqual(range),
);
