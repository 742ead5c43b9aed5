import { expect, test } from "vitest";
import { returnsThatFollowed } from "./returns";

test("a step's return counts only the rewards after it", () => {
  const steps = [0, 1, 2, 4].map((reward) => ({ reward }));
  expect(returnsThatFollowed(steps, 0.5)).toEqual([3, 4, 4, 0]);
});
