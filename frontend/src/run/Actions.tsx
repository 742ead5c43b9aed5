import { Button, Menu } from "@mantine/core";
import {
  IconAdjustments,
  IconDice5,
  IconGitFork,
  IconPlayerPlay,
  IconPlayerStop,
  IconRepeat,
} from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import { useLaunch, useResumeRuns, useStopRuns } from "../api/runs";
import { isActive, type Run } from "../api/types";
import { dialogs, needsBudget } from "../runs/dialogs";
import { openFork } from "../runs/Fork";
import { OwnerOnly } from "../session/OwnerOnly";
import { MoreMenu } from "./MoreMenu";
import { Pace } from "./Pace";
import classes from "./run.module.css";

function StopOrResume({ run }: { run: Run }) {
  const stop = useStopRuns();
  const resume = useResumeRuns();
  if (isActive(run)) {
    return (
      <Button
        variant="default"
        leftSection={<IconPlayerStop size={16} />}
        loading={stop.isPending}
        onClick={() => stop.mutate([run])}
      >
        Stop
      </Button>
    );
  }
  const asksFirst = needsBudget(run) || run.changed_sources.length > 0;
  return (
    <Button
      variant={needsBudget(run) ? "default" : "filled"}
      leftSection={<IconPlayerPlay size={16} />}
      loading={resume.isPending}
      onClick={() => (asksFirst ? dialogs.resume(run) : resume.mutate([run]))}
    >
      {needsBudget(run) ? "Extend" : "Resume"}
    </Button>
  );
}

function RunAgain({ run }: { run: Run }) {
  const launch = useLaunch();
  const navigate = useNavigate();
  const again = (seed: number | null) =>
    launch.mutate(
      { ...run.spec, seed, tags: run.tags },
      { onSuccess: ({ id }) => navigate(`/runs/${id}`) },
    );
  return (
    <Menu>
      <Menu.Target>
        <Button variant="default" leftSection={<IconRepeat size={16} />} loading={launch.isPending}>
          Run again
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={<IconDice5 size={16} />} onClick={() => again(null)}>
          With a new seed
        </Menu.Item>
        <Menu.Item leftSection={<IconRepeat size={16} />} onClick={() => again(run.spec.seed)}>
          With the same seed
        </Menu.Item>
        <Menu.Item
          leftSection={<IconAdjustments size={16} />}
          component={Link}
          to={`/launch?from=${run.id}`}
        >
          With changes…
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

export function Actions({ run }: { run: Run }) {
  return (
    <div className={classes.actions}>
      <OwnerOnly>
        {isActive(run) && <Pace run={run} />}
        <StopOrResume run={run} />
        <Button
          variant="default"
          leftSection={<IconGitFork size={16} />}
          disabled={run.latest_snapshot === null}
          onClick={() => openFork(run)}
        >
          Fork
        </Button>
        <RunAgain run={run} />
      </OwnerOnly>
      <MoreMenu run={run} />
    </div>
  );
}
