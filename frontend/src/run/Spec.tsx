import { Stack, Text, Title } from "@mantine/core";
import type { Run, Settings } from "../api/types";
import { Commands } from "../launch/Commands";
import { setting } from "../ui/format";
import { Panel } from "../ui/Panel";
import classes from "./run.module.css";

/** A nested setting gets a row for each of its parts. */
const rowsOf = (values: Settings, prefix = ""): [string, unknown][] =>
  Object.entries(values).flatMap(([name, value]) =>
    value?.constructor === Object && Object.keys(value).length
      ? rowsOf(value as Settings, `${prefix}${name}.`)
      : [[prefix + name, value]],
  );

function Listing({ title, values }: { title: string; values: Settings }) {
  return (
    <Panel p="md">
      <Title order={3} mb="xs">
        {title}
      </Title>
      <dl className={classes.listing}>
        {rowsOf(values).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{setting(value)}</dd>
          </div>
        ))}
      </dl>
    </Panel>
  );
}

export function Spec({ run }: { run: Run }) {
  const { params, ...rest } = run.spec;
  return (
    <div className={classes.metrics}>
      <Listing title="Run" values={rest} />
      <Listing title="Parameters" values={params} />
      <Panel p="md">
        <Stack gap="xs">
          <Title order={3}>Repeat it from code</Title>
          <Commands request={run.spec} />
        </Stack>
      </Panel>
    </div>
  );
}

export function Versions({ run: { versions, sources } }: { run: Run }) {
  if (!Object.keys(versions).length) {
    return (
      <Text size="sm" c="dimmed">
        Versions are recorded when training starts.
      </Text>
    );
  }
  return (
    <div className={classes.metrics}>
      <Listing title="Trained with" values={versions} />
      {Object.keys(sources).length > 0 && (
        <Listing title="Imported files, by SHA-256" values={sources} />
      )}
    </div>
  );
}
