import { Button, Group, Input, Stack, Text, Title } from "@mantine/core";
import { IconStethoscope } from "@tabler/icons-react";
import { useRef } from "react";
import { useCheck, useEnvs } from "../api/catalog";
import { EnvPicture } from "../catalog/EnvPicture";
import { Failure } from "../ui/Failure";
import { Panel } from "../ui/Panel";
import { messageAt } from "../ui/problems";
import { EnvFacts } from "./EnvCard";
import { EnvGallery } from "./EnvGallery";
import { Findings } from "./Findings";
import classes from "./launch.module.css";
import type { LaunchForm } from "./useLaunchForm";

function ChosenEnv({ form, onChange }: { form: LaunchForm; onChange: () => void }) {
  const env = useEnvs().data?.find(({ id }) => id === form.env);
  const check = useCheck();
  const problem = messageAt(form.problems, "env");
  return (
    <Panel style={{ overflow: "hidden" }}>
      <div className={classes.chosen}>
        <EnvPicture env={form.env ?? ""} available={Boolean(env && !env.unavailable)} />
        <Stack gap={4} p="md" miw={0}>
          <Group justify="space-between" gap="xs">
            <Title order={3} fz="lg">
              {form.env}
            </Title>
            <Group gap={6}>
              <Button
                size="xs"
                variant="default"
                leftSection={<IconStethoscope size={14} />}
                loading={check.isPending}
                onClick={() => check.mutate(form.envRequest)}
              >
                Check environment
              </Button>
              <Button size="xs" variant="default" onClick={onChange}>
                Change
              </Button>
            </Group>
          </Group>
          <Text size="sm" c="dimmed">
            {env?.description}
          </Text>
          {env && <EnvFacts env={env} fit={form.fit.data} />}
          {problem && <Input.Error size="md">{problem}</Input.Error>}
        </Stack>
      </div>
      {check.data && <Findings check={check.data} />}
      {check.error && <Failure title="The check could not be made" message={check.error.message} />}
    </Panel>
  );
}

interface Props {
  form: LaunchForm;
  browsing: boolean;
  setBrowsing: (browsing: boolean) => void;
}

export function EnvStep({ form, browsing, setBrowsing }: Props) {
  const step = useRef<HTMLDivElement>(null);
  // The button that was pressed is about to go.
  function browse(next: boolean) {
    setBrowsing(next);
    step.current?.focus({ preventScroll: true });
    window.scrollTo({ top: 0 });
  }
  function choose(id: string) {
    form.chooseEnv(id);
    browse(false);
  }
  return (
    <div ref={step} tabIndex={-1}>
      {browsing ? (
        <EnvGallery selected={form.env} onChoose={choose} />
      ) : (
        <ChosenEnv form={form} onChange={() => browse(true)} />
      )}
    </div>
  );
}
