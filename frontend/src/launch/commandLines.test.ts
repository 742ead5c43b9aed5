import { expect, test } from "vitest";
import { asCli, asCurl, asPython } from "./commandLines";

const pair = { env: "CartPole-v1", algorithm: "ppo" };

test("a plain request is one short line", () => {
  expect(asCli({ ...pair, seed: 0 })).toBe("gymdeck run CartPole-v1 ppo --seed 0");
});

test("every field reaches the command line", () => {
  const request = {
    ...pair,
    steps: 1e5,
    episodes: null,
    tags: ["a b"],
    params: { hidden: [64, 64] },
    env_kwargs: { map: "8x8" },
    goal: null,
  };
  expect(asCli(request).split(" \\\n  ")).toEqual([
    "gymdeck run CartPole-v1 ppo",
    "--steps 100000",
    "--tag 'a b'",
    "--param 'hidden=[64,64]'",
    `--env-kwarg 'map="8x8"'`,
    "--set goal=null",
  ]);
});

test("a name stays text in a shell", () => {
  expect(asCli({ ...pair, name: "it's $(x)" })).toContain(`--name 'it'\\''s $(x)'`);
  expect(asCli({ ...pair, name: "--help" })).toContain("--name=--help");
  expect(asCli({ ...pair, name: "=1+1" })).toContain("--name '=1+1'");
  expect(asCurl({ name: "it's" }, "http://h")).toContain(`-d '{"name":"it'\\''s"}'`);
});

test("Python gets its own literals", () => {
  const code = asPython(
    { ...pair, goal: null, params: { double: true, note: 'a "true"' } },
    "http://h",
  );
  expect(code).toContain(
    'Client("http://h").launch(\n    "CartPole-v1",\n    "ppo",\n    goal=None,',
  );
  expect(code).toContain('params={"double": True, "note": "a \\"true\\""},');
});
