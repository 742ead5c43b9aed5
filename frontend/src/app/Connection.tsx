import { Alert, Code, Group, Text } from "@mantine/core";
import { useDebouncedValue, useDidUpdate } from "@mantine/hooks";
import { IconPlugConnectedX, IconServerOff } from "@tabler/icons-react";
import { queryClient } from "../api/queryClient";
import { useHealth } from "../api/session";
import { serverUrl } from "../api/urls";
import { counted } from "../ui/format";
import { Lamp } from "../ui/Lamp";

const WORKER_START_MILLISECONDS = 8000;

export function ConnectionLamp() {
  const { data, isError } = useHealth();
  if (!data) return null;
  const [color, text] = isError
    ? ["red", "Offline"]
    : data.workers
      ? ["deck", `${counted(data.workers, "worker")} · ${counted(data.slots, "slot")}`]
      : ["yellow", "Waiting for a worker"];
  return (
    <Group gap={7} mr={8} wrap="nowrap" visibleFrom="xs">
      <Lamp color={color} />
      <Text size="xs" c="dimmed">
        {text}
      </Text>
    </Group>
  );
}

export function ConnectionNotice() {
  const { data, isError: offline } = useHealth();
  const alone = data?.workers === 0;
  const [aloneForLong] = useDebouncedValue(alone, WORKER_START_MILLISECONDS);
  useDidUpdate(() => {
    if (!offline) void queryClient.invalidateQueries();
  }, [offline]);

  if (offline) {
    return (
      <Alert color="red" icon={<IconPlugConnectedX />} title="The server does not answer" mb="lg">
        This page shows what it last knew, and reconnects by itself. If the server was stopped,
        start it again with <Code>gymdeck serve</Code>
      </Alert>
    );
  }
  if (!alone || !aloneForLong) return null;
  return (
    <Alert color="yellow" icon={<IconServerOff />} title="No worker is connected" mb="lg">
      Stored runs can be read, but training and playback need a worker. Start one with{" "}
      <Code>gymdeck worker --server {serverUrl()}</Code>
    </Alert>
  );
}
