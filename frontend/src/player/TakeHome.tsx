import { Button, Group, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconDownload } from "@tabler/icons-react";
import { useOnnx, useSnapshotFile } from "../api/insight";
import type { Run } from "../api/types";
import { CodeBlock } from "../ui/CodeBlock";
import { download } from "../ui/download";
import { Failure } from "../ui/Failure";

const python = (masked: boolean) => `from gymdeck_worker import load_policy
policy = load_policy("policy.safetensors")
action = policy.act(observation${masked ? ", info" : ""})`;

const onnx = (masked: boolean) => `import onnxruntime
model = onnxruntime.InferenceSession("policy.onnx")
(actions,) = model.run(None, {"observation": batch${masked ? ', "action_mask": masks' : ""}})`;

interface SaveProps {
  label: string;
  name: string;
  snapshot: string;
  file: ReturnType<typeof useOnnx>;
}

function Save({ label, name, snapshot, file }: SaveProps) {
  return (
    <Button
      size="xs"
      variant="light"
      leftSection={<IconDownload size={14} />}
      loading={file.isPending}
      onClick={() => file.mutate(snapshot, { onSuccess: (blob) => download(blob, name) })}
    >
      {label}
    </Button>
  );
}

function TakeHome({ run, snapshot }: { run: Run; snapshot: string }) {
  const model = useOnnx(run.id);
  const stored = useSnapshotFile(run.id);
  const masked = run.spec.action_mask;
  return (
    <Stack gap="xs">
      <Group justify="space-between">
        <Text fw={600}>In Python, with no server</Text>
        <Save label="Snapshot" name="policy.safetensors" snapshot={snapshot} file={stored} />
      </Group>
      <CodeBlock label="Python" text={python(masked)} />
      <Text size="xs" c="dimmed">
        policy.make_env() gives the environment, with the wrappers that the policy expects.
      </Text>
      <Group justify="space-between" mt="sm">
        <Text fw={600}>Anywhere else</Text>
        <Save label="ONNX" name="policy.onnx" snapshot={snapshot} file={model} />
      </Group>
      {model.error && <Failure message={model.error.message} />}
      <CodeBlock label="ONNX" text={onnx(masked)} />
      <Text size="xs" c="dimmed">
        For neural policies. Normalisation and action scaling are inside the model.
      </Text>
    </Stack>
  );
}

export const openTakeHome = (run: Run, snapshot: string) =>
  modals.open({
    title: "Take the agent home",
    size: 620,
    children: <TakeHome run={run} snapshot={snapshot} />,
  });
