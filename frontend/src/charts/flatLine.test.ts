import { expect, test } from "vitest";
import { roomAroundFlatLine } from "./flatLine";

test("a constant whose mean is rounded gets room, and so is drawn flat", () => {
  const room = roomAroundFlatLine([{ y: [0.1, null] }, { y: [0.09999999999999981] }]);
  expect(room?.[0]).toBeCloseTo(0.05);
  expect(room?.[1]).toBeCloseTo(0.15);
});

test("real differences, however small their scale, and empty charts are left alone", () => {
  expect(roomAroundFlatLine([{ y: [1e-12, 2e-12] }])).toBeUndefined();
  expect(roomAroundFlatLine([{ y: [] }])).toBeUndefined();
});
