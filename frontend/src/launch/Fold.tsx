import { Accordion, Badge, Button, Group, Stack, Text, Title } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";
import { useAlgorithms } from "../api/catalog";
import type { Settings } from "../api/types";
import { isAt, messageAt } from "../ui/problems";
import { countChanges, omit, orNothing, pick } from "./draft";
import { Arguments } from "./fields/Arguments";
import { fieldsOf } from "./fields/schema";
import { SchemaFields } from "./fields/SchemaFields";
import { Wrappers } from "./fields/Wrappers";
import classes from "./launch.module.css";
import {
  EVALUATION_FIELDS,
  GOAL_FIELDS,
  LABEL_FIELDS,
  MACHINE_FIELDS,
  MASK_FIELDS,
} from "./requestFields";
import type { LaunchForm } from "./useLaunchForm";

const OUTSIDE = ["env", "algorithm", "preset", "seed", "steps", "episodes"];

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Stack role="group" gap={0} mt="md" aria-label={title}>
      <Title order={3} mb={8}>
        {title}
      </Title>
      {children}
    </Stack>
  );
}

function Parts({ form }: { form: LaunchForm }) {
  const { changes, problems, set, setChanges } = form;
  const algorithm = useAlgorithms().data?.find(({ id }) => id === form.algorithm);
  const preset: Settings = form.preset?.request ?? {};
  // The planned spec already holds the user's own foundation, and `auto` settled.
  const defaults: Settings = {
    ...form.defaults,
    action_mask: preset.action_mask ?? false,
    device: preset.device ?? "auto",
    compile: preset.compile ?? "auto",
  };
  const top = { values: changes, defaults, onChange: setChanges, problems };
  const inside = (path: string) => ({
    path,
    problems,
    values: (changes[path] ?? {}) as Settings,
    defaults: (defaults[path] ?? preset[path] ?? {}) as Settings,
    onChange: (values: Settings) => set(path, orNothing(values)),
  });
  const kwargs = (name: string) => ({
    value: changes[name] as Settings | undefined,
    preset: (preset[name] ?? {}) as Settings,
    onChange: (value: Settings | undefined) => set(name, value),
    error: messageAt(problems, name),
  });
  return (
    <>
      {algorithm && (
        <Part title={`Parameters of ${algorithm.title}`}>
          <SchemaFields
            key={`${algorithm.id} ${form.presetId}`}
            fields={fieldsOf(algorithm.params_schema)}
            {...inside("params")}
          />
        </Part>
      )}
      <Part title="Environment">
        <Arguments
          label="Arguments"
          description="Passed to the environment's constructor. A value is a number, true, false, JSON or plain text."
          {...kwargs("env_kwargs")}
        />
        <Arguments
          label="Arguments in evaluation"
          description="Those that differ in evaluation and playback, such as held-out data."
          {...kwargs("eval_env_kwargs")}
        />
        <Wrappers
          value={changes.wrappers as Settings[] | undefined}
          preset={(preset.wrappers ?? []) as Settings[]}
          onChange={(wrappers) => set("wrappers", wrappers)}
          problems={problems}
        />
        <SchemaFields fields={MASK_FIELDS} {...top} />
      </Part>
      <Part title="Goal">
        <SchemaFields fields={GOAL_FIELDS} {...top} />
      </Part>
      <Part title="Evaluation">
        <SchemaFields fields={EVALUATION_FIELDS} {...inside("evaluation")} />
      </Part>
      <Part title="Machine">
        <SchemaFields fields={MACHINE_FIELDS} {...top} />
      </Part>
      <Part title="Labels">
        <SchemaFields fields={LABEL_FIELDS} {...top} />
      </Part>
    </>
  );
}

/** Everything that a first run does not need. It opens by itself when a field in it is refused. */
export function Fold({ form }: { form: LaunchForm }) {
  const [open, setOpen] = useState(false);
  const changed = countChanges(omit(form.changes, OUTSIDE));
  const refused = form.problems.some((problem) => !OUTSIDE.some((field) => isAt(problem, field)));
  useEffect(() => {
    if (refused) setOpen(true);
  }, [refused, form.error]);
  return (
    <Accordion
      className={classes.fold}
      variant="unstyled"
      value={open ? "all" : null}
      onChange={(value) => setOpen(Boolean(value))}
      transitionDuration={0}
    >
      <Accordion.Item value="all">
        <Accordion.Control>
          <Group component="span" gap="xs">
            <Text span fw={600} size="sm">
              All parameters
            </Text>
            {changed > 0 && (
              <Badge component="span" color="orange">
                {changed} changed
              </Badge>
            )}
          </Group>
        </Accordion.Control>
        <Accordion.Panel>
          {open && <Parts form={form} />}
          <Button
            size="xs"
            variant="default"
            mt="md"
            disabled={!changed}
            onClick={() => form.setChanges(pick(form.changes, OUTSIDE))}
          >
            Reset all
          </Button>
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}
