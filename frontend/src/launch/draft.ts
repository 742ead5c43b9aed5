/** A draft holds only what the user changed. The server fills in the rest. */

import equal from "fast-deep-equal";
import type { RunSpec, Settings } from "../api/types";

/** A copy with `name` set, or removed if the value is undefined. */
export function withValue(settings: Settings, name: string, value: unknown): Settings {
  const { [name]: _, ...rest } = settings;
  return value === undefined ? rest : { ...settings, [name]: value };
}

export const pick = (settings: Settings, names: string[]): Settings =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => names.includes(name)));

export const omit = (settings: Settings, names: string[]): Settings =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => !names.includes(name)));

export const orNothing = (settings: Settings) =>
  Object.keys(settings).length ? settings : undefined;

const differences = (values: Settings, defaults: Settings) =>
  Object.fromEntries(
    Object.entries(values).filter(([name, value]) => !equal(value, defaults[name])),
  );

/** The fields that the defaults of other fields depend on. */
export const FOUNDATION = ["steps", "episodes", "env_kwargs", "wrappers", "action_mask"];

/** What must be added to a request that yields `defaults`, for it to yield `spec`. */
export function changesOf(spec: RunSpec, defaults: RunSpec): Settings {
  const changes: Settings = { ...differences(spec, defaults), seed: spec.seed };
  // A budget is replaced as a whole.
  const budgetDiffers = "steps" in changes || "episodes" in changes;
  const budget = budgetDiffers
    ? differences(pick(spec, ["steps", "episodes"]), { steps: null, episodes: null })
    : {};
  const params = orNothing(differences(spec.params, defaults.params));
  return withValue({ ...omit(changes, ["steps", "episodes"]), ...budget }, "params", params);
}

export const countChanges = (changes: Settings) =>
  Object.keys(omit(changes, ["params", "evaluation"])).length +
  Object.keys(changes.params ?? {}).length +
  Object.keys(changes.evaluation ?? {}).length;
