/** The fields of a run request that do not depend on the algorithm. */

import type { RunRequest, RunSpec } from "../api/types";
import type { Field } from "./fields/schema";

type Named<Name> = (Field & { name: Name })[];
type RequestFields = Named<keyof RunRequest>;

export const MASK_FIELDS: RequestFields = [
  {
    name: "action_mask",
    kind: "boolean",
    label: "Action mask",
    description: "Take only the actions that the environment's info allows.",
  },
];

export const GOAL_FIELDS: RequestFields = [
  {
    name: "goal",
    kind: "object",
    label: "Goal",
    description:
      "The mean return at which the task counts as solved: in an evaluation that is confirmed on fresh episodes, or over a window of training episodes.",
    nullable: true,
    fields: [
      { name: "value", kind: "number", label: "Mean return" },
      {
        name: "source",
        kind: "choice",
        label: "Measured in",
        choices: ["evaluation", "training"],
        default: "evaluation",
      },
      { name: "episodes", kind: "count", label: "Episodes", default: 100 },
    ],
  },
  {
    name: "stop_when_solved",
    kind: "boolean",
    label: "Stop when solved",
    description: "Finish as soon as the goal is met.",
  },
  {
    name: "stop_after_streak",
    kind: "object",
    label: "Stop after a streak",
    description: "Finish after so many training episodes in a row with at least this return.",
    nullable: true,
    fields: [
      { name: "value", kind: "number", label: "Return" },
      { name: "episodes", kind: "count", label: "In a row" },
    ],
  },
];

export const EVALUATION_FIELDS: Named<keyof RunSpec["evaluation"]> = [
  {
    name: "every",
    kind: "count",
    label: "Evaluate every",
    description: "The distance between evaluations. Each keeps a snapshot.",
  },
  {
    name: "unit",
    kind: "choice",
    label: "Counted in",
    description: "What that distance counts.",
    choices: ["step", "episode"],
  },
  {
    name: "episodes",
    kind: "count",
    label: "Evaluation episodes",
    description: "Episodes in each evaluation.",
  },
  {
    name: "test_episodes",
    kind: "count",
    label: "Test episodes",
    description: "Fresh episodes behind the score.",
  },
  {
    name: "margin",
    kind: "number",
    label: "Margin",
    description: "By how many standard errors the confirming episodes must clear the goal.",
  },
  {
    name: "max_steps",
    kind: "count",
    label: "Longest episode",
    description: "Where evaluated and played episodes are cut.",
  },
];

export const MACHINE_FIELDS: RequestFields = [
  {
    name: "max_steps_per_second",
    kind: "number",
    label: "Pace",
    description:
      "The most steps per second. Slows training down so that it can be watched, and changes no result.",
    nullable: true,
  },
  {
    name: "device",
    kind: "choice",
    label: "Device",
    description: "`auto` takes a GPU for convolutional and wide networks.",
    choices: ["auto", "cpu", "cuda"],
  },
  {
    name: "compile",
    kind: "choice",
    label: "Compile",
    description:
      "Compile the gradient update. `auto` does where the run is long enough to repay it.",
    choices: ["auto", "always", "never"],
  },
  {
    name: "threads",
    kind: "count",
    label: "Threads",
    description: "Threads for the gradient update.",
  },
  {
    name: "processes",
    kind: "count",
    label: "Processes",
    description: "Step the environment copies in this many subprocesses. Pays for slow simulators.",
  },
];

export const LABEL_FIELDS: RequestFields = [
  {
    name: "name",
    kind: "text",
    label: "Name",
    description: "By default, after the algorithm and the environment.",
  },
  {
    name: "tags",
    kind: "tags",
    label: "Tags",
    description: "For finding runs again. Press Enter after each.",
    default: [],
  },
];
