import { expect, test } from "vitest";
import { sizeInWords } from "./size";

test("a size has the unit that keeps it short", () => {
  const sizes = [0, 41_200, 999_700, 2_840_000_000].map(sizeInWords);
  expect(sizes.map((size) => size.replace("\u00a0", " "))).toEqual([
    "0 kB",
    "41 kB",
    "1.0 MB",
    "2.8 GB",
  ]);
});
