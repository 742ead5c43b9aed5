import { expect, test } from "vitest";
import type { EnvInfo } from "../api/types";
import { familiesOf } from "./families";

const envs = [
  { id: "CartPole-v1", family: "Classic control", description: "Balance a pole." },
  { id: "Acrobot-v1", family: "Classic control", description: "Swing up." },
  { id: "Mine-v0", family: "mine.py", description: "", source: "mine.py" },
] as EnvInfo[];

const found = (search: string) =>
  familiesOf(envs, search).flatMap((family) => family.envs.map(({ id }) => id));

test("imported environments come first", () => {
  expect(found("")).toEqual(["Mine-v0", "CartPole-v1", "Acrobot-v1"]);
});

test("search ignores case, dashes and stray spaces", () => {
  expect(found(" cart-pole ")).toEqual(["CartPole-v1"]);
  expect(found("classic SWING")).toEqual(["Acrobot-v1"]);
});

test("a family is unavailable only if one reason holds for all of it", () => {
  const reasonOf = (...reasons: (string | null)[]) =>
    familiesOf(
      reasons.map((unavailable) => ({ ...envs[0], unavailable }) as EnvInfo),
      "",
    )[0]?.unavailable;
  expect(reasonOf("Install it.", "Install it.")).toBe("Install it.");
  expect(reasonOf("Install it.", null)).toBeNull();
  expect(reasonOf("Install it.", "It is broken.")).toBeNull();
});
