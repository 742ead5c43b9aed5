import { Button, Group, Popover } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconGauge } from "@tabler/icons-react";
import { useState } from "react";
import { problemsOf } from "../api/client";
import { useUpdateRun } from "../api/runs";
import type { Run } from "../api/types";
import { Form } from "../ui/Form";
import { messageAt } from "../ui/problems";
import { ValueInput } from "../ui/ValueInput";

function PaceForm({ run, onDone }: { run: Run; onDone: () => void }) {
  const update = useUpdateRun(run.id);
  const [pace, setPace] = useState<unknown>(run.spec.max_steps_per_second);
  const apply = (value: unknown) =>
    update.mutate(
      { max_steps_per_second: (value ?? null) as number | null },
      { onSuccess: onDone },
    );
  return (
    <Form onSubmit={() => apply(pace)}>
      <ValueInput
        label="Most steps per second"
        description="Slows training down so that it can be watched. It changes no result."
        placeholder="No limit"
        value={pace}
        onChange={setPace}
        error={messageAt(problemsOf(update.error), "max_steps_per_second") ?? update.error?.message}
      />
      <Group grow gap="xs">
        <Button variant="default" onClick={() => apply(null)}>
          Full speed
        </Button>
        <Button type="submit" loading={update.isPending}>
          Set pace
        </Button>
      </Group>
    </Form>
  );
}

export function Pace({ run }: { run: Run }) {
  const [opened, { close, toggle }] = useDisclosure();
  const paced = run.spec.max_steps_per_second !== null;
  return (
    <Popover opened={opened} onDismiss={close} width={290} shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <Button
          variant={paced ? "light" : "default"}
          leftSection={<IconGauge size={16} />}
          onClick={toggle}
        >
          {paced ? "Paced" : "Pace"}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p="md">
        <PaceForm run={run} onDone={close} />
      </Popover.Dropdown>
    </Popover>
  );
}
