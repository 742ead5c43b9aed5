import { ActionIcon, Button, Group, Menu, Stack, Text, Title } from "@mantine/core";
import {
  IconAdjustments,
  IconDice5,
  IconDots,
  IconDownload,
  IconFileSpreadsheet,
  IconFileZip,
  IconGitFork,
  IconPencil,
  IconPlayerPlay,
  IconPlayerStop,
  IconRepeat,
  IconShare2,
  IconTrash,
} from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import { archiveUrl, isActive, useLaunch, useResumeRuns, useStopRuns } from "../api/runs";
import { NO_PRESET, type Run } from "../api/types";
import { urls } from "../api/urls";
import { useAlgorithmTitle } from "../catalog/useAlgorithmTitle";
import { dialogs, needsBudget } from "../runs/dialogs";
import { openFork } from "../runs/Fork";
import { sizeInWords } from "../runs/size";
import { Tags } from "../runs/Tags";
import { OwnerOnly } from "../session/OwnerOnly";
import { openWatchLink } from "../session/Share";
import { Lineage } from "./Lineage";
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

function More({ run }: { run: Run }) {
  const navigate = useNavigate();
  const downloads = [
    ["All recorded values (CSV)", urls.compared("series.csv", { runs: run.id })],
    ["TensorBoard event files", urls.compared("tensorboard.zip", { runs: run.id })],
    ["Report with video (HTML)", urls.compared("report.html", { runs: run.id })],
    ["Spec (YAML)", urls.spec("runs", run.id)],
  ];
  return (
    <Menu>
      <Menu.Target>
        <ActionIcon variant="default" size={36} aria-label="More actions">
          <IconDots size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item
          leftSection={<IconFileSpreadsheet size={16} />}
          component="a"
          href={urls.episodes(run.id)}
          download
        >
          Download episodes (CSV)
        </Menu.Item>
        {downloads.map(([label, href]) => (
          <Menu.Item
            key={label}
            leftSection={<IconDownload size={16} />}
            component="a"
            href={href}
            download
          >
            {label}
          </Menu.Item>
        ))}
        <OwnerOnly>
          <Menu.Item
            leftSection={<IconFileZip size={16} />}
            component="a"
            href={archiveUrl(run.id)}
            download
          >
            Export the whole run (ZIP)
          </Menu.Item>
          <Menu.Item leftSection={<IconShare2 size={16} />} onClick={openWatchLink}>
            Share a watch-only link…
          </Menu.Item>
          <Menu.Item
            color="red"
            leftSection={<IconTrash size={16} />}
            onClick={() => dialogs.delete([run], () => navigate("/", { replace: true }))}
          >
            Delete…
          </Menu.Item>
        </OwnerOnly>
      </Menu.Dropdown>
    </Menu>
  );
}

export function Header({ run }: { run: Run }) {
  const { env, algorithm, preset, seed } = run.spec;
  const titleOf = useAlgorithmTitle();
  return (
    <Group justify="space-between" gap="sm">
      <Stack gap={0} flex="1 1 320px" miw={0}>
        <Group gap={6} wrap="nowrap">
          <Title lineClamp={2} style={{ overflowWrap: "anywhere" }}>
            {run.name}
          </Title>
          <OwnerOnly>
            <ActionIcon
              variant="subtle"
              color="gray"
              aria-label="Rename and tag"
              onClick={() => dialogs.label(run)}
            >
              <IconPencil size={16} />
            </ActionIcon>
          </OwnerOnly>
        </Group>
        <Group gap={6}>
          <Text size="sm" c="dimmed" mr={4}>
            {env} · {titleOf(algorithm)} ·{" "}
            {preset === NO_PRESET ? "default parameters" : `preset ${preset}`} · seed {seed} ·{" "}
            {sizeInWords(run.disk_bytes)} on disk
          </Text>
          <Tags tags={run.tags} />
        </Group>
        {run.parent && <Lineage parent={run.parent} />}
      </Stack>
      <Group gap="xs" className={classes.actions}>
        <OwnerOnly>
          {isActive(run) && <Pace run={run} />}
          <StopOrResume run={run} />
          <Button
            variant="default"
            leftSection={<IconGitFork size={16} />}
            onClick={() => openFork(run)}
          >
            Fork
          </Button>
          <RunAgain run={run} />
        </OwnerOnly>
        <More run={run} />
      </Group>
    </Group>
  );
}
