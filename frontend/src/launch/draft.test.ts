import { expect, test } from "vitest";
import type { RunSpec } from "../api/types";
import { changesOf } from "./draft";

const spec = (fields = {}) =>
  ({
    seed: 1,
    steps: 100,
    episodes: null,
    goal: { value: 1 },
    params: { gamma: 0.9, hidden: [8] },
    ...fields,
  }) as unknown as RunSpec;

test("a copied run keeps its seed, and only what else differs", () => {
  expect(changesOf(spec(), spec())).toEqual({ seed: 1 });
  const changed = spec({ goal: null, params: { gamma: 0.5, hidden: [8] } });
  expect(changesOf(changed, spec())).toEqual({ seed: 1, goal: null, params: { gamma: 0.5 } });
});

test("a budget is copied as a whole", () => {
  expect(changesOf(spec({ episodes: 5 }), spec())).toEqual({ seed: 1, steps: 100, episodes: 5 });
  expect(changesOf(spec({ steps: null, episodes: 5 }), spec())).toEqual({ seed: 1, episodes: 5 });
});
