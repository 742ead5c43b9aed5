import { Group, Text } from "@mantine/core";
import type { Run, Status } from "../api/types";
import { Lamp } from "../ui/Lamp";

export const STATUSES: Record<Status, { label: string; color: string }> = {
  queued: { label: "Queued", color: "yellow" },
  running: { label: "Running", color: "blue" },
  stopped: { label: "Stopped", color: "gray" },
  finished: { label: "Finished", color: "deck" },
  failed: { label: "Failed", color: "red" },
};

export function StatusBadge({ run, large = false }: { run: Run; large?: boolean }) {
  const { label, color } = run.stalled
    ? { label: "Stalled", color: "orange" }
    : STATUSES[run.status];
  return (
    <Group component="span" gap={7} wrap="nowrap">
      <Lamp color={color} pulse={run.status === "running" && !run.stalled} />
      <Text span inherit={large} size={large ? undefined : "sm"}>
        {label}
      </Text>
    </Group>
  );
}
