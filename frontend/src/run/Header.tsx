import { ActionIcon, Group, Stack, Text, Title } from "@mantine/core";
import { IconPencil } from "@tabler/icons-react";
import { NO_PRESET, type Run } from "../api/types";
import { useAlgorithmTitle } from "../catalog/useAlgorithmTitle";
import { dialogs } from "../runs/dialogs";
import { Tags } from "../runs/Tags";
import { OwnerOnly } from "../session/OwnerOnly";
import { sizeInWords } from "../ui/format";
import { Actions } from "./Actions";
import { Lineage } from "./Lineage";

export function Header({ run }: { run: Run }) {
  const { env, algorithm, preset, seed } = run.spec;
  const titleOf = useAlgorithmTitle();
  return (
    <Group justify="space-between" gap="sm">
      <Stack gap={0} flex="1 1 280px" miw={0}>
        <Group gap={6} wrap="nowrap">
          <Title lineClamp={2}>{run.name}</Title>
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
      <Actions run={run} />
    </Group>
  );
}
