import { useQuery } from "@tanstack/react-query";
import equal from "fast-deep-equal";
import { useState } from "react";
import { planQuery } from "../api/catalog";
import type { Settings } from "../api/types";
import { omit, pick } from "./draft";
import type { LaunchForm } from "./useLaunchForm";

const SHARED = ["seed", "steps", "episodes"];

/** An experiment's variants: those that were kept, and the one in the form if it is another. */
export function useVariants(form: LaunchForm) {
  const [everKept, setKept] = useState<Settings[]>([]);
  const kept = everKept.filter(({ env }) => env === form.env);
  const draft = omit(form.request, SHARED);
  const isNew = Boolean(form.algorithm) && !kept.some((each) => equal(each, draft));
  const shared = pick(form.request, SHARED);
  const ofFirst = kept.length > 0 && shared.steps == null && shared.episodes == null;
  const first = useQuery({ ...planQuery(kept[0] ?? {}), enabled: ofFirst }).data;
  return {
    kept,
    setKept,
    isNew,
    variants: isNew ? [...kept, draft] : kept,
    shared,
    /** The plan whose budget all get: with none given, that of the first. */
    plan: ofFirst ? first : form.plan,
  };
}

export type Variants = ReturnType<typeof useVariants>;
