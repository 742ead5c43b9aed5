/** What the pages of an experiment and of a sweep have in common. */

import { ActionIcon, Button, Group, Progress, Skeleton, Stack, Text, Title } from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconPlayerPlay, IconPlayerStop, IconTrash } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { hasStatus } from "../api/client";
import { type Family, useDelete, useResume, useStop } from "../api/experiments";
import { isActive, type Status } from "../api/types";
import { MissingPage } from "../app/ErrorPages";
import { STATUSES } from "../runs/StatusBadge";
import { OwnerOnly } from "../session/OwnerOnly";
import { LoadFailure } from "../ui/Blank";
import { Dialog } from "../ui/Dialog";
import { Failure } from "../ui/Failure";
import { Lamp } from "../ui/Lamp";
import { usePageTitle } from "../ui/usePageTitle";

interface Batch {
  id: string;
  name: string;
  status: Status;
  progress: number;
}

const NOUNS = { experiments: "experiment", sweeps: "sweep" };

export function State({ batch: { status, progress } }: { batch: Batch }) {
  const { label, color } = STATUSES[status];
  return (
    <Group gap={7} wrap="nowrap">
      <Lamp color={color} pulse={status === "running"} />
      <Text size="sm">{label}</Text>
      {progress < 1 && <Progress value={progress * 100} size={5} w={90} aria-label="Progress" />}
    </Group>
  );
}

export function Pending({ family, query }: { family: Family; query: UseQueryResult }) {
  if (hasStatus(query.error, 404)) {
    return (
      <MissingPage title={`There is no such ${NOUNS[family]}`} text="It may have been deleted." />
    );
  }
  if (query.error) return <LoadFailure query={query} />;
  return (
    <Stack gap={16}>
      <Skeleton h={54} w="40%" />
      <Skeleton h={200} />
      <Skeleton h={400} />
    </Stack>
  );
}

function Delete(props: { family: Family; batch: Batch; onDeleted: () => void }) {
  const remove = useDelete(props.family, props.batch.id);
  const submit = () => remove.mutateAsync().then(props.onDeleted);
  return (
    <Dialog action="Delete" color="red" mutation={remove} submit={submit}>
      <Text size="sm">
        <b>{props.batch.name}</b> and all its runs will be gone for good.
      </Text>
    </Dialog>
  );
}

interface Props {
  family: Family;
  batch: Batch;
  facts: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function BatchPage({ family, batch, facts, actions, children }: Props) {
  usePageTitle(batch.name);
  const navigate = useNavigate();
  const stop = useStop(family, batch.id);
  const resume = useResume(family, batch.id);
  const codeChanged = hasStatus(resume.error, 409);
  const onDeleted = () => navigate("/experiments", { replace: true });
  const askToDelete = () =>
    modals.open({
      title: `Delete this ${NOUNS[family]}?`,
      children: <Delete {...{ family, batch, onDeleted }} />,
    });
  return (
    <Stack gap={16}>
      <Group justify="space-between" gap="sm">
        <Stack gap={2} flex="1 1 280px" miw={0}>
          <Title lineClamp={2}>{batch.name}</Title>
          <Group gap="2px 14px">
            <State batch={batch} />
            <Text size="sm" c="dimmed">
              {facts}
            </Text>
          </Group>
        </Stack>
        <Group gap="xs">
          <OwnerOnly>
            {isActive(batch) && (
              <Button
                variant="default"
                leftSection={<IconPlayerStop size={16} />}
                loading={stop.isPending}
                onClick={() => stop.mutate()}
              >
                Stop
              </Button>
            )}
            {batch.status === "stopped" && (
              <Button
                leftSection={<IconPlayerPlay size={16} />}
                loading={resume.isPending}
                onClick={() => resume.mutate(codeChanged)}
              >
                {codeChanged ? "Resume with the new code" : "Resume"}
              </Button>
            )}
          </OwnerOnly>
          {actions}
          <OwnerOnly>
            <ActionIcon variant="default" size={36} aria-label="Delete" onClick={askToDelete}>
              <IconTrash size={17} />
            </ActionIcon>
          </OwnerOnly>
        </Group>
      </Group>
      {resume.error && <Failure title="It was not resumed" message={resume.error.message} />}
      {children}
    </Stack>
  );
}
