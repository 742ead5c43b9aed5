import { Button, Group, Text } from "@mantine/core";
import {
  IconGitCompare,
  IconPlayerPlay,
  IconPlayerStop,
  IconTag,
  IconTrash,
} from "@tabler/icons-react";
import { Link } from "react-router";
import { useResumeRuns, useStopRuns } from "../api/runs";
import { isActive, type Run } from "../api/types";
import { comparePath } from "../compare/ComparePage";
import { dialogs, needsBudget } from "../runs/dialogs";
import { OwnerOnly } from "../session/OwnerOnly";
import classes from "./home.module.css";

export function BulkActions({ runs, onClear }: { runs: Run[]; onClear: () => void }) {
  const stop = useStopRuns();
  const resume = useResumeRuns();
  const active = runs.filter(isActive);
  const resumable = runs.filter((run) => !isActive(run) && !needsBudget(run));
  return (
    <Group gap={8} mih={36} className={classes.bulk} role="toolbar" aria-label="Selected runs">
      <Text size="sm" fw={600} px={4}>
        {runs.length} selected
      </Text>
      <Button
        size="xs"
        component={Link}
        to={comparePath(runs)}
        leftSection={<IconGitCompare size={14} />}
      >
        Compare
      </Button>
      <OwnerOnly>
        <Button
          size="xs"
          variant="default"
          leftSection={<IconPlayerStop size={14} />}
          disabled={!active.length}
          loading={stop.isPending}
          onClick={() => stop.mutate(active)}
        >
          Stop
        </Button>
        <Button
          size="xs"
          variant="default"
          leftSection={<IconPlayerPlay size={14} />}
          disabled={!resumable.length}
          loading={resume.isPending}
          onClick={() => resume.mutate(resumable)}
        >
          Resume
        </Button>
        <Button
          size="xs"
          variant="default"
          leftSection={<IconTag size={14} />}
          onClick={() => dialogs.addTags(runs)}
        >
          Tag
        </Button>
        <Button
          size="xs"
          variant="light"
          color="red"
          leftSection={<IconTrash size={14} />}
          onClick={() => dialogs.delete(runs, onClear)}
        >
          Delete
        </Button>
      </OwnerOnly>
      <Button size="xs" variant="subtle" color="gray" ml="auto" onClick={onClear}>
        Clear selection
      </Button>
    </Group>
  );
}
