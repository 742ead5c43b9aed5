import { Alert, Skeleton, Stack } from "@mantine/core";
import { IconFileDiff, IconHourglass } from "@tabler/icons-react";
import { useParams } from "react-router";
import { hasStatus } from "../api/client";
import { useRun } from "../api/runs";
import type { Run } from "../api/types";
import { useRunUpdates } from "../api/useRunUpdates";
import { MissingPage } from "../app/ErrorPages";
import { Player } from "../player/Player";
import { LoadFailure } from "../ui/Blank";
import { Failure } from "../ui/Failure";
import { usePageTitle } from "../ui/usePageTitle";
import { Details } from "./Details";
import { Diagnoses } from "./Diagnoses";
import { Header } from "./Header";
import { LearningCurve } from "./LearningCurve";
import { Readouts } from "./Readouts";
import classes from "./run.module.css";

function RunView({ run }: { run: Run }) {
  useRunUpdates(run);
  usePageTitle(run.name);
  return (
    <Stack gap={14}>
      <Header run={run} />
      <Readouts run={run} />
      {run.status === "failed" && (
        <Failure title="This run failed" message={run.error} traceback={run.traceback} />
      )}
      {run.stalled && (
        <Alert color="orange" icon={<IconHourglass />} title="No sign of life for a while">
          The environment may be stuck in a step. Stopping the run keeps its last checkpoint.
        </Alert>
      )}
      {run.changed_sources.length > 0 && (
        <Alert color="yellow" icon={<IconFileDiff />} title="The code has changed">
          Edited since this run trained: {run.changed_sources.join(", ")}. Playback and evaluation
          use the new code.
        </Alert>
      )}
      <div className={classes.stage}>
        <Player run={run} />
        <LearningCurve run={run} />
      </div>
      <Diagnoses run={run} />
      <Details run={run} />
    </Stack>
  );
}

export function RunPage() {
  const { id = "" } = useParams();
  const query = useRun(id);
  if (hasStatus(query.error, 404)) {
    return <MissingPage title="There is no such run" text="It may have been deleted." />;
  }
  if (query.data) return <RunView key={id} run={query.data} />;
  if (query.error) return <LoadFailure query={query} />;
  return (
    <Stack gap={14}>
      <Skeleton h={54} w="40%" />
      <Skeleton h={88} />
      <Skeleton h={480} />
    </Stack>
  );
}
