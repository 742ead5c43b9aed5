import { SegmentedControl, Skeleton, Stack, Text, Title } from "@mantine/core";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { planQuery } from "../api/catalog";
import { queryClient } from "../api/queryClient";
import { runQuery } from "../api/runs";
import type { Settings } from "../api/types";
import { BrokenSources } from "../catalog/BrokenSources";
import { Failure } from "../ui/Failure";
import { usePageTitle } from "../ui/usePageTitle";
import { useUrlState } from "../ui/useUrlState";
import { AlgorithmPicker } from "./AlgorithmPicker";
import { Basics } from "./Basics";
import { changesOf, FOUNDATION, omit, pick, withValue } from "./draft";
import { EnvStep } from "./EnvStep";
import { ExperimentSummary } from "./ExperimentSummary";
import { Fold } from "./Fold";
import classes from "./launch.module.css";
import { OpenFile } from "./OpenFile";
import { Ranges } from "./Ranges";
import { Summary } from "./Summary";
import { SweepSummary } from "./SweepSummary";
import { useLaunchForm } from "./useLaunchForm";
import { useSweepDraft } from "./useSweepDraft";
import { useVariants } from "./useVariants";

const MODES = [
  { value: "run", label: "One run" },
  { value: "experiment", label: "Experiment" },
  { value: "sweep", label: "Sweep" },
];

function Step({ number, title, children }: { number: number; title: string; children: ReactNode }) {
  return (
    <Stack component="section" gap="sm" aria-label={title}>
      <Title order={2} className={classes.step}>
        <span>{number}</span>
        {title}
      </Title>
      {children}
    </Stack>
  );
}

function Steps({ mode, initialChanges }: { mode: string; initialChanges: Settings }) {
  const form = useLaunchForm(initialChanges);
  const [browsing, setBrowsing] = useState(false);
  const design = useVariants(form);
  const draft = useSweepDraft(form, mode === "sweep");
  const choosingEnv = browsing || !form.env;
  return (
    <div className={classes.layout} data-wide={choosingEnv || undefined}>
      <Stack gap={30} miw={0}>
        <Step number={1} title="Environment">
          <EnvStep form={form} browsing={choosingEnv} setBrowsing={setBrowsing} />
        </Step>
        {!choosingEnv && (
          <Step number={2} title="Algorithm">
            <AlgorithmPicker form={form} />
          </Step>
        )}
        {!choosingEnv && (
          <Step number={3} title="Settings">
            {form.algorithm ? (
              <Basics
                form={mode === "experiment" ? { ...form, plan: design.plan } : form}
                several={mode !== "run"}
              />
            ) : (
              <Text size="sm" c="dimmed">
                Choose an algorithm first.
              </Text>
            )}
            <Fold form={form} />
          </Step>
        )}
        {!choosingEnv && mode === "sweep" && form.algorithm && (
          <Step number={4} title="Ranges to search">
            <Ranges draft={draft} />
          </Step>
        )}
      </Stack>
      {!choosingEnv && mode === "run" && <Summary form={form} />}
      {!choosingEnv && mode === "experiment" && <ExperimentSummary {...{ form, design }} />}
      {!choosingEnv && mode === "sweep" && <SweepSummary {...{ form, draft }} />}
    </div>
  );
}

/** A run as a selection and the fewest changes that repeat it. */
async function draftOf(id: string) {
  const { spec, tags } = await queryClient.fetchQuery(runQuery(id));
  const selection = { env: spec.env, algorithm: spec.algorithm, preset: spec.preset };
  const changesTo = async (request: Settings) =>
    changesOf(spec, (await queryClient.fetchQuery(planQuery({ ...selection, ...request }))).spec);
  const changes = await changesTo({})
    .then((all) => pick(all, FOUNDATION))
    .then(async (foundation) => ({ ...foundation, ...(await changesTo(foundation)) }))
    // If the selection cannot be planned by itself, all of the spec counts as changed.
    .catch(() => omit(spec, Object.keys(selection)));
  return { selection, changes: withValue(changes, "tags", tags.length ? tags : undefined) };
}

export function LaunchPage() {
  const [query, change] = useUrlState();
  const mode = MODES.find(({ value }) => value === query.get("mode"))?.value ?? "run";
  usePageTitle(`New ${mode}`);
  const [from] = useState(query.get("from"));
  const [start, setStart] = useState<{ changes: Settings; error?: Error } | undefined>(
    from ? undefined : { changes: {} },
  );
  const select = useEffectEvent(change);

  useEffect(() => {
    if (!from) return;
    let left = false;
    draftOf(from).then(
      ({ selection, changes }) => {
        if (left) return;
        select(selection);
        setStart({ changes });
      },
      (error) => setStart({ changes: {}, error }),
    );
    return () => {
      left = true;
    };
  }, [from]);

  return (
    <Stack gap="lg">
      <div className={classes.top}>
        <Title>New {mode}</Title>
        <OpenFile />
        <SegmentedControl
          aria-label="What to launch"
          data={MODES}
          value={mode}
          onChange={(value) => change({ mode: value === "run" ? null : value })}
        />
      </div>
      <BrokenSources />
      {start?.error && (
        <Failure title="The run to copy could not be read" message={start.error.message} />
      )}
      {start ? <Steps mode={mode} initialChanges={start.changes} /> : <Skeleton h={400} />}
    </Stack>
  );
}
