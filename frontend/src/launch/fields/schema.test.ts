import { expect, test } from "vitest";
import { fieldsOf } from "./schema";

const number = { type: "number" };
const $defs = {
  Schedule: { title: "Schedule", type: "object", properties: { start: number } },
  Loss: { type: "string", enum: ["huber", "squared"] },
};
const fieldOf = (property: object) => fieldsOf({ $defs, properties: { property } })[0];

test.each([
  [{ type: "integer" }, { kind: "count", nullable: false }],
  [{ anyOf: [number, { type: "null" }] }, { kind: "number", nullable: true }],
  [
    { type: "boolean", default: true },
    { kind: "boolean", default: true },
  ],
  [{ $ref: "#/$defs/Loss" }, { kind: "choice", choices: ["huber", "squared"] }],
  [{ type: "array", items: number }, { kind: "numbers" }],
  [{ type: "array", items: { type: "array", items: number } }, { kind: "json" }],
  [
    { anyOf: [number, { $ref: "#/$defs/Schedule" }] },
    { kind: "schedule", fields: [{ name: "start" }] },
  ],
  [{ anyOf: [number, { type: "string" }] }, { kind: "json" }],
  [{}, { kind: "json" }],
])("%j becomes %j", (property, field) => expect(fieldOf(property)).toMatchObject(field));
