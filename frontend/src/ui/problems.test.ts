import { expect, test } from "vitest";
import { messageAt } from "./problems";

test("a field gets the problems inside it, and not those of a namesake", () => {
  const problems = [
    { field: "wrappers.1.frames", message: "Too few." },
    { field: "wrappers.10.frames", message: "Too many." },
    { field: "env_kwargs.g", message: "Unknown." },
  ];
  expect(messageAt(problems, "wrappers.1")).toBe("Too few.");
  expect(messageAt(problems, "env")).toBeUndefined();
});
