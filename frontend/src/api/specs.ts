/** Requests of any kind: a run, an experiment or a sweep. */

import { useMutation } from "@tanstack/react-query";
import { answer, api } from "./client";
import { SHOWS_OWN_ERROR } from "./queryClient";
import type { ExperimentRequest, SpecContent, SweepRequest } from "./types";

async function launch({ kind, request }: SpecContent) {
  const launched = await (kind === "run"
    ? answer(api.POST("/api/runs", { body: request }))
    : kind === "sweep"
      ? answer(api.POST("/api/sweeps", { body: request as SweepRequest }))
      : answer(api.POST("/api/experiments", { body: request as ExperimentRequest })));
  return `/${kind}s/${launched.id}`;
}

/** Launches a run, an experiment or a sweep, and gives the path of its page. */
export const useLaunchAny = ({ showsOwnError = true } = {}) =>
  useMutation({ mutationFn: launch, meta: { showsOwnError } });

const LARGEST_UPLOAD_BYTES = 500_000;

/** The server gets the bytes, so that a file reads here as it does on the command line. */
export const useSpecFile = () =>
  useMutation({
    async mutationFn(file: File) {
      const bytes = new Uint8Array(await file.slice(0, LARGEST_UPLOAD_BYTES).arrayBuffer());
      const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
      return answer(api.POST("/api/specs", { body: { name: file.name.slice(-200), content } }));
    },
    meta: SHOWS_OWN_ERROR,
  });
