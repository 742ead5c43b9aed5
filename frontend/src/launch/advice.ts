/** Which algorithm to try on an environment, and for which requests a preset's figures hold. */

import type { Fit, PresetInfo, Settings } from "../api/types";
import { omit } from "./draft";

const ALL_ROUNDER = "ppo";
const WITHOUT_EFFECT = ["seed", "name", "tags"];

/** The server finds ids in any case, and a user's file may spell them so. */
export const sameId = (one: string, other: string | undefined) =>
  one.toLowerCase() === other?.toLowerCase();

/** The preset that the server takes when none is named. */
export const defaultOf = (envPresets: PresetInfo[], algorithm: string | undefined) =>
  envPresets.findLast((each) => each.kind === "tuned" && sameId(each.algorithm, algorithm));

/** What a preset recommends. Else, of the tuned ones or those that fit, PPO or the first. */
export function recommend(envPresets: PresetInfo[], fit: Fit | undefined) {
  const tuned = envPresets.filter(({ kind }) => kind === "tuned");
  const candidates = tuned.length
    ? tuned.map(({ algorithm }) => algorithm)
    : Object.entries(fit?.algorithms ?? {}).flatMap(([id, misfit]) => (misfit ? [] : [id]));
  return (
    tuned.findLast(({ recommended }) => recommended)?.algorithm ??
    candidates.find((id) => sameId(id, ALL_ROUNDER)) ??
    candidates[0]
  );
}

/** Whether these changes could move the score or the time away from what was measured. */
export const departs = (changes: Settings) => Object.keys(omit(changes, WITHOUT_EFFECT)).length > 0;
