import { Button, Code, Group, Stack, Text, Title } from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconPlus, IconServerOff } from "@tabler/icons-react";
import { isLoopback, serverUrl } from "../api/urls";
import { useWorkers } from "../api/workers";
import { OwnerOnly } from "../session/OwnerOnly";
import { Awaited, Blank } from "../ui/Blank";
import { CodeBlock } from "../ui/CodeBlock";
import { Panel } from "../ui/Panel";
import { usePageTitle } from "../ui/usePageTitle";
import { Queue } from "./Queue";
import { WorkerCard } from "./WorkerCard";
import classes from "./workers.module.css";

function Instructions() {
  const url = isLoopback() ? `http://THIS-COMPUTER:${window.location.port || 80}` : serverUrl();
  return (
    <Stack gap="sm">
      <Text size="sm">
        Install the same version of Gymdeck on the other machine, and run this there. The token is
        the end of the link that <Code>gymdeck serve</Code> prints.
      </Text>
      <CodeBlock label="Command" text={`gymdeck worker --server ${url} --token TOKEN`} />
      {isLoopback() && (
        <Text size="sm">
          Other machines get in once the server is started with <Code>--host 0.0.0.0</Code>.
        </Text>
      )}
      <Text size="sm" c="dimmed">
        Add <Code>--import FILE</Code> for your own environments, or <Code>--ray ADDRESS</Code> to
        train on a Ray cluster.
      </Text>
    </Stack>
  );
}

function Cards() {
  const workers = useWorkers();
  if (!workers.data) {
    return <Awaited query={workers} h={190} />;
  }
  if (!workers.data.length) {
    const text = "Queued runs start as soon as one connects.";
    return (
      <Panel>
        <Blank icon={IconServerOff} title="No workers" text={text} />
      </Panel>
    );
  }
  return (
    <div className={classes.cards}>
      {workers.data.map((worker) => (
        <WorkerCard key={worker.id} worker={worker} />
      ))}
    </div>
  );
}

export function WorkersPage() {
  usePageTitle("Workers");
  const explain = () =>
    modals.open({ title: "Add a worker", size: "lg", children: <Instructions /> });
  return (
    <Stack gap={20}>
      <Group gap="xs">
        <Title mr="auto">Workers</Title>
        <OwnerOnly>
          <Button variant="default" leftSection={<IconPlus size={16} />} onClick={explain}>
            Add a worker
          </Button>
        </OwnerOnly>
      </Group>
      <div className={classes.columns}>
        <Cards />
        <Queue />
      </div>
    </Stack>
  );
}
