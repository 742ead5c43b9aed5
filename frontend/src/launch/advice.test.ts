import { expect, test } from "vitest";
import type { Fit, PresetInfo } from "../api/types";
import { defaultOf, departs, recommend } from "./advice";

const preset = (algorithm: string, more: Partial<PresetInfo> = {}) =>
  ({ id: algorithm, algorithm, kind: "tuned", recommended: false, ...more }) as PresetInfo;
const fit = (algorithms: Fit["algorithms"]) => ({ algorithms }) as Fit;
const ALL_FIT = fit({ dqn: null, ppo: null });

test("the last tuned preset of a pair is its default, and a best one never is", () => {
  const best = preset("ppo", { kind: "best" });
  const presets = [preset("ppo"), preset("PPO", { id: "mine" }), best, preset("dqn")];
  expect(defaultOf(presets, "ppo")?.id).toBe("mine");
  expect(defaultOf([best], "ppo")).toBeUndefined();
});

test("the last recommendation counts, without waiting for the fit", () => {
  const presets = ["dqn", "es"].map((id) => preset(id, { recommended: true }));
  expect(recommend([...presets, preset("ppo")], undefined)).toBe("es");
});

test("with no recommendation, a tuned algorithm comes before one that merely fits", () => {
  expect(recommend([preset("dqn")], ALL_FIT)).toBe("dqn");
  expect(recommend([preset("dqn"), preset("ppo")], ALL_FIT)).toBe("ppo");
});

test("with nothing tuned, it is PPO if that fits, or else the first that does", () => {
  expect(recommend([preset("dqn", { kind: "classic" })], ALL_FIT)).toBe("ppo");
  expect(recommend([], fit({ ppo: "No.", sac: "No.", es: null }))).toBe("es");
  expect(recommend([], fit({ ppo: "No." }))).toBeUndefined();
  expect(recommend([], undefined)).toBeUndefined();
});

test("figures hold for another seed or label, and for no other change", () => {
  expect(departs({ seed: 3, name: "Mine", tags: ["a"] })).toBe(false);
  for (const name of ["env_kwargs", "wrappers", "params", "steps", "goal", "device"])
    expect(departs({ [name]: null })).toBe(true);
});
