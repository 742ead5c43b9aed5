import type { Problem } from "../api/types";

export const isAt = (problem: Problem, field: string) =>
  problem.field === field || problem.field.startsWith(`${field}.`);

/** What the server said about these fields, or about anything inside them. */
export function messageAt(problems: Problem[], ...fields: string[]) {
  const found = problems.filter((problem) => fields.some((field) => isAt(problem, field)));
  return [...new Set(found.map((problem) => problem.message))].join(" ") || undefined;
}
