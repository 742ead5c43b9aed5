import { expect, test } from "vitest";
import type { Run } from "../api/types";
import { largerBudget, secondsLeft } from "./budget";

const run = (budget: object, state = {}) =>
  ({
    status: "running",
    steps: 1000,
    episodes: 10,
    steps_per_second: 100,
    spec: { steps: null, episodes: null, ...budget },
    ...state,
  }) as Run;

test("the time left follows the budget that ends first", () => {
  expect(secondsLeft(run({ steps: 5000 }))).toBe(40);
  expect(secondsLeft(run({ episodes: 30 }))).toBe(20);
  expect(secondsLeft(run({ steps: 5000, episodes: 30 }))).toBe(20);
});

test("no time is promised without a basis", () => {
  expect(secondsLeft(run({ episodes: 30 }, { episodes: 0 }))).toBeUndefined();
  expect(secondsLeft(run({ steps: 5000 }, { stalled: true }))).toBeUndefined();
  expect(secondsLeft(run({ steps: 5000 }, { status: "stopped" }))).toBeUndefined();
});

test("the budget offered for training on exceeds what is spent", () => {
  expect(largerBudget(run({ steps: 1000 }), "steps")).toBe(2000);
  expect(largerBudget(run({ steps: 50_000 }), "steps")).toBe(50_000);
  expect(largerBudget(run({ steps: 1000 }), "episodes")).toBe(20);
});
