import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { useRanges } from "../api/experiments";
import type { RunRequest, Settings, Sweep } from "../api/types";
import { type LaunchForm, TYPING_MILLISECONDS } from "./useLaunchForm";

/** The suggested ranges, with the user's changes laid over them. */
export function useSweepDraft(form: LaunchForm, enabled: boolean) {
  const [typed] = useDebouncedValue(JSON.stringify(form.request), TYPING_MILLISECONDS);
  const start = JSON.parse(typed) as RunRequest;
  const query = useRanges(start, enabled && Boolean(start.algorithm));
  const [edits, setEdits] = useState<Record<string, Settings>>({});
  const [sampler, setSampler] = useState<Sweep["sampler"]>("tpe");
  const suggestions = start.algorithm === form.algorithm ? query.data : undefined;
  const rows = suggestions?.map(({ name, current, range, recommended }) => {
    const key = `${form.algorithm} ${name}`;
    const { chosen = recommended, ...changes } = edits[key] ?? {};
    return {
      name,
      current,
      chosen: Boolean(chosen),
      listed: range.values !== null,
      range: { ...range, ...changes } as Settings,
      edit: (change: Settings) => setEdits({ ...edits, [key]: { ...edits[key], ...change } }),
    };
  });
  const chosen = rows?.filter((row) => row.chosen) ?? [];
  const ranges = Object.fromEntries(chosen.map(({ name, range }) => [name, range]));
  return { rows, ranges, failed: Boolean(query.error), sampler, setSampler };
}

export type SweepDraft = ReturnType<typeof useSweepDraft>;
