import { Progress } from "@mantine/core";
import type { ReactNode } from "react";
import { useSnapshots } from "../api/results";
import { isActive, type Run } from "../api/types";
import { secondsLeft, unitOf } from "../runs/budget";
import { StatusBadge } from "../runs/StatusBadge";
import { ABSENT, count, counted, duration, measure } from "../ui/format";
import { Caption, Panel } from "../ui/Panel";
import classes from "./run.module.css";

interface ReadoutProps {
  label: string;
  note?: string;
  hint?: string;
  accent?: boolean;
  children: ReactNode;
}

function Readout({ label, note, hint, accent, children }: ReadoutProps) {
  return (
    <div className={classes.readout} role="group" aria-label={label} title={hint}>
      <Caption>{label}</Caption>
      <div className={classes.value} data-accent={accent || undefined}>
        {children}
      </div>
      <div className={classes.note} title={note}>
        {note}
      </div>
    </div>
  );
}

function Score({ run }: { run: Run }) {
  const evaluated = useSnapshots(run.id).data?.findLast((snapshot) => snapshot.mean !== null);
  if (run.score === null) {
    return (
      <Readout
        label="Evaluation"
        note={evaluated && `at step ${count(evaluated.step)}`}
        hint="Mean return of the latest evaluation, without exploration"
      >
        {measure(evaluated?.mean)}
      </Readout>
    );
  }
  return (
    <Readout
      label="Score"
      note={`last policy ${measure(run.final_score)}`}
      hint={`The best snapshot's mean return on ${count(run.spec.evaluation.test_episodes)} fresh episodes`}
    >
      {measure(run.score)}
    </Readout>
  );
}

function Goal({ run }: { run: Run }) {
  const { goal } = run.spec;
  if (!goal)
    return (
      <Readout label="Goal" note="none set">
        {ABSENT}
      </Readout>
    );
  if (!run.solved) {
    return (
      <Readout label="Goal" note={isActive(run) ? "not reached yet" : "not reached"}>
        {measure(goal.value)}
      </Readout>
    );
  }
  const { step, episode } = run.solved;
  const when = goal.source === "training" ? `episode ${count(episode)}` : `step ${count(step)}`;
  return (
    <Readout label="Goal" note={`${measure(goal.value)} at ${when}`} accent>
      Solved
    </Readout>
  );
}

/** The line of figures above the video and the curve. */
export function Readouts({ run }: { run: Run }) {
  const { spec } = run;
  const unit = unitOf(spec);
  const left = secondsLeft(run);
  const speed = run.stalled ? null : run.steps_per_second;
  const mayEndEarly = spec.stop_when_solved && spec.goal;
  const other = unit === "steps" ? counted(run.episodes, "episode") : counted(run.steps, "step");
  return (
    <Panel className={classes.readouts}>
      <Readout label="Status" note={run.activity ?? other}>
        <StatusBadge run={run} large />
      </Readout>
      <Readout
        label={unit === "steps" ? "Steps" : "Episodes"}
        note={`of ${count(spec[unit] ?? 0)}`}
      >
        {count(run[unit])}
      </Readout>
      <Readout label="Speed" note={spec.max_steps_per_second ? "steps/s, paced" : "steps/s"}>
        {speed !== null && speed >= 100 ? count(speed) : measure(speed)}
      </Readout>
      <Readout
        label="Time"
        note={
          left === undefined
            ? "of training"
            : `${mayEndEarly ? "up to" : "about"} ${duration(left)} left`
        }
      >
        {duration(run.seconds)}
      </Readout>
      <Readout
        label="Recent return"
        note={run.episodes ? `mean of last ${Math.min(run.episodes, 100)}` : undefined}
        hint="Of training episodes, exploration included"
      >
        {measure(run.recent_return)}
      </Readout>
      <Score run={run} />
      <Goal run={run} />
      {run.status !== "finished" && (
        <Progress
          className={classes.progress}
          value={run.progress * 100}
          size={3}
          radius={0}
          color={isActive(run) ? undefined : "gray"}
          aria-label="Budget spent"
        />
      )}
    </Panel>
  );
}
