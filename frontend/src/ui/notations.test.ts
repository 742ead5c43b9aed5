import { expect, test } from "vitest";
import { notations, readNumber } from "./notations";

test.each([
  ["1e-3", 0.001],
  ["1E5", 100000],
  ["100_000", 100000],
  [" .5 ", 0.5],
  ["−200", -200],
])("%s is read as %d", (text, value) => expect(readNumber(text)).toBe(value));

test.each(["", "1,5", "100,000", "1e", "1__0", "0x10", "Infinity", "1e999"])(
  "%j is not guessed at",
  (text) => expect(notations.number.read(text)).toBe(text),
);

test("a count may be written in groups of three", () => {
  expect(["200,000", "200 000", "2e5"].map(notations.count.read)).toEqual([2e5, 2e5, 2e5]);
  expect(["0,001", "2,5"].map(notations.count.read)).toEqual(["0,001", "2,5"]);
});

test("a list of numbers is read with or without brackets", () => {
  for (const text of ["64, 64", "[64,64]", "(64, 64,)", "64 64"]) {
    expect(notations.numbers.read(text)).toEqual([64, 64]);
  }
  expect(notations.numbers.read("[]")).toEqual([]);
  expect(notations.numbers.read("64, wide")).toBe("64, wide");
});

test.each([
  ["False", false],
  ["true", true],
  ["None", null],
  ["8x8", "8x8"],
  ["'8x8'", "8x8"],
  ['"4"', "4"],
  ["1e-2", 0.01],
  ['["SF", "HG"]', ["SF", "HG"]],
])("the argument %s is read as %j", (text, value) => {
  expect(notations.literal.read(text)).toEqual(value);
});

test.each(["4", "True", "", " padded ", "plain", 4, [1, null]].map((value) => [value]))(
  "the argument %j survives being shown and read again",
  (value) => expect(notations.literal.read(notations.literal.write(value))).toEqual(value),
);
