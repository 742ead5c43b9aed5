import { expect, test } from "vitest";
import { tokenInLink } from "./token";

test("the token is found in a pasted link", () => {
  expect(tokenInLink(" http://localhost:8420/runs/1?x=step#token=a-b_c\n")).toBe("a-b_c");
  expect(tokenInLink("#token=a+b%2Fc=")).toBe("a+b/c=");
  expect(tokenInLink("http://localhost:8420/#other=1")).toBeUndefined();
});
