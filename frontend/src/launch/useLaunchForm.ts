import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import equal from "fast-deep-equal";
import { useMemo, useState } from "react";
import { planQuery, useFit, usePresets } from "../api/catalog";
import { problemsOf } from "../api/client";
import { useLaunch } from "../api/runs";
import { type EnvRequest, NO_PRESET, type RunRequest, type Settings } from "../api/types";
import { useUrlState } from "../ui/useUrlState";
import { defaultOf, recommend, sameId } from "./advice";
import { FOUNDATION, omit, pick, withValue } from "./draft";

export const TYPING_MILLISECONDS = 350;
const OF_ANY_ENVIRONMENT = ["seed", "name", "tags", "device", "compile", "threads"];

/** The plan of a request. While the next loads, the last of the same selection stands in. */
function usePlan(selection: Settings, changes: Settings) {
  const query = useQuery({
    ...planQuery({ ...selection, ...changes }),
    enabled: Boolean(selection.env && selection.algorithm),
  });
  const [last, setLast] = useState({ selection, plan: query.data });
  if (query.data && query.data !== last.plan) setLast({ selection, plan: query.data });
  const plan = query.data ?? (equal(last.selection, selection) ? last.plan : undefined);
  return { plan, error: query.error };
}

/** An environment's presets, and the algorithm to try on it. */
function useAdvice(env: string | undefined) {
  const presets = usePresets();
  // The fit of the environment as it comes, so that an edit does not switch the algorithm.
  const fit = useFit(env ? ({ env } as EnvRequest) : undefined);
  const envPresets = presets.data?.filter((each) => sameId(each.env, env)) ?? [];
  const recommended = presets.isPending ? undefined : recommend(envPresets, fit.data);
  return {
    envPresets,
    recommended,
    advising: presets.isPending || (!recommended && fit.isLoading),
  };
}

/** The form's state: environment, algorithm and preset in the address, and changes to them. */
export function useLaunchForm(initialChanges: Settings) {
  const [query, change] = useUrlState();
  const [env, chosen, presetId] = ["env", "algorithm", "preset"].map(
    (name) => query.get(name) ?? undefined,
  );
  const { envPresets, recommended, advising } = useAdvice(env);
  const named = envPresets.find(({ id }) => sameId(id, presetId));
  const algorithm = chosen ?? named?.algorithm ?? recommended;
  const selection = useMemo(
    () => withValue({ env, algorithm }, "preset", presetId),
    [env, algorithm, presetId],
  );
  const [changes, setChanges] = useState(initialChanges);
  const draft = useMemo(() => ({ selection, changes }), [selection, changes]);
  const [typed] = useDebouncedValue(draft, TYPING_MILLISECONDS);
  // A click needs no pause, and must not be planned with the changes that it has cleared.
  const settled = typed.selection === selection ? typed.changes : changes;

  const presets = envPresets.filter((each) => sameId(each.algorithm, algorithm));
  const preset = presetId ? presets.find((each) => each === named) : defaultOf(presets, algorithm);
  const defaults = usePlan(selection, pick(settled, FOUNDATION)).plan?.spec;
  const planned = usePlan(selection, settled);
  const envRequest = (source: Settings) =>
    ({ env, ...pick(source, ["env_kwargs", "wrappers"]) }) as EnvRequest;
  const fit = useFit(env ? envRequest(settled) : undefined);

  const launch = useLaunch({ showsOwnError: true });
  const request = { ...selection, ...changes };
  const launchError = equal(launch.variables, request) ? launch.error : null;
  const error = launchError ?? planned.error ?? (algorithm ? null : fit.error);

  return {
    env,
    algorithm,
    preset,
    presetId: preset?.id ?? presetId ?? NO_PRESET,
    presets,
    envPresets,
    recommended,
    advising,
    changes,
    request: request as RunRequest,
    envRequest: envRequest({ ...preset?.request, ...changes }),
    defaults,
    plan: planned.plan,
    fit,
    launch,
    error,
    problems: problemsOf(error),
    set: (name: string, value: unknown) => setChanges((before) => withValue(before, name, value)),
    setChanges,
    chooseEnv(id: string) {
      if (id === env) return;
      setChanges(pick(changes, OF_ANY_ENVIRONMENT));
      change({ env: id, algorithm: null, preset: null, from: null }, { replace: Boolean(env) });
    },
    chooseAlgorithm(id: string, withPreset?: string) {
      if (id === algorithm) return;
      setChanges(omit(changes, ["params"]));
      change({ algorithm: id, preset: withPreset, from: null });
    },
    /** With no id, the pair's default. */
    choosePreset(id: string | undefined) {
      setChanges(omit(changes, ["params"]));
      change({ algorithm, preset: id, from: null });
    },
  };
}

export type LaunchForm = ReturnType<typeof useLaunchForm>;
