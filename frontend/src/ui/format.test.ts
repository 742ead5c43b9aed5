import { expect, test } from "vitest";
import { duration, measure, sizeInWords } from "./format";

test.each([
  [null, "–"],
  [0, "0"],
  [500, "500"],
  [474.94, "474.9"],
  [-1234.56, "-1,234.6"],
  [7.926, "7.93"],
  [0.7391, "0.739"],
  [0.0003, "3.00e-4"],
])("%s is shown as %s", (value, text) => expect(measure(value)).toBe(text));

test.each([
  [1.74, "1.7 s"],
  [59.6, "1 min 0 s"],
  [3599.7, "1 h 0 min"],
  [7190, "2 h 0 min"],
])("%d seconds are shown as %s", (seconds, text) => expect(duration(seconds)).toBe(text));

test("a size has the unit that keeps it short", () => {
  const sizes = [0, 41_200, 999_700, 2_840_000_000].map(sizeInWords);
  expect(sizes.map((size) => size.replace("\u00a0", " "))).toEqual([
    "0 kB",
    "41 kB",
    "1.0 MB",
    "2.8 GB",
  ]);
});
