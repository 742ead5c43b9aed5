import { Button, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { IconGitFork, IconStethoscope } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { useDiagnoses } from "../api/insight";
import { useSeries } from "../api/results";
import { useForkRun } from "../api/runs";
import type { Diagnosis, Run, Settings } from "../api/types";
import { Sparkline } from "../charts/Sparkline";
import { OwnerOnly } from "../session/OwnerOnly";
import { setting } from "../ui/format";
import { Caption, Panel } from "../ui/Panel";
import classes from "./run.module.css";

function Finding({ run, diagnosis }: { run: Run; diagnosis: Diagnosis }) {
  const { title, evidence, key, advice, fork: request } = diagnosis;
  const series = useSeries(run.id, { key, points: 120, window: 1 }).data;
  const fork = useForkRun(run.id);
  const navigate = useNavigate();
  const wrappers = (request?.wrappers ?? []) as Settings[];
  const changes = [
    ...Object.entries((request?.params ?? {}) as Settings),
    ...wrappers
      .slice(run.spec.wrappers.length)
      .flatMap(({ name, ...settings }) =>
        Object.entries(settings).map(([key, value]) => [`${String(name)}.${key}`, value] as const),
      ),
  ];
  return (
    <Panel className={classes.finding} role="region" aria-label={title}>
      <ThemeIcon variant="light" color="orange" size={36} radius="xl" visibleFrom="sm">
        <IconStethoscope size={20} stroke={1.7} />
      </ThemeIcon>
      <Stack gap={2} flex="3 1 300px">
        <Title order={3}>{title}</Title>
        <Text size="sm" c="dimmed">
          {evidence}
        </Text>
      </Stack>
      <Stack gap={4} flex="1 1 140px">
        <Caption>{key.replace("train/", "").replace("/", " ")}</Caption>
        {series && <Sparkline y={series.y} height={40} color="var(--deck-evaluation)" />}
      </Stack>
      <Stack gap={2} flex="2 1 240px">
        <Text size="sm">{advice}</Text>
        <Text fz={11} c={fork.error ? "var(--mantine-color-error)" : "dimmed"} ff="monospace">
          {fork.error?.message ??
            changes.map(([name, value]) => `${name}=${setting(value)}`).join(" ")}
        </Text>
      </Stack>
      {request && (
        <OwnerOnly>
          <Button
            variant="light"
            leftSection={<IconGitFork size={16} />}
            loading={fork.isPending}
            onClick={() => fork.mutate(request, { onSuccess: ({ id }) => navigate(`/runs/${id}`) })}
          >
            Fork with this fix
          </Button>
        </OwnerOnly>
      )}
    </Panel>
  );
}

export function Diagnoses({ run }: { run: Run }) {
  const found = useDiagnoses(run.id).data;
  return found?.map((each) => <Finding key={each.kind} run={run} diagnosis={each} />);
}
