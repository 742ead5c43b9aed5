import { Anchor, Button, Text } from "@mantine/core";
import { IconBookmark, IconCheck } from "@tabler/icons-react";
import { Link } from "react-router";
import { usePresets, useSavePreset } from "../api/catalog";
import { useExperiment } from "../api/experiments";
import type { Sweep, Winner } from "../api/types";
import classes from "../compare/compare.module.css";
import { Results } from "../compare/Results";
import { Headline, Notes } from "../compare/Verdict";
import { fileStem } from "../ui/download";
import { setting } from "../ui/format";
import { Panel } from "../ui/Panel";

function SavePreset({ sweep, winner }: { sweep: Sweep; winner: Winner }) {
  const save = useSavePreset();
  // The sweep's id keeps the name free, so that one click is enough.
  const id = `${fileStem(sweep.name).toLowerCase().slice(0, 50)}-${sweep.id.slice(-4)}`;
  const saved = usePresets().data?.find((preset) => preset.id === id);
  if (saved) {
    const query = new URLSearchParams({ env: saved.env, algorithm: saved.algorithm, preset: id });
    return (
      <Button
        component={Link}
        to={`/launch?${query}`}
        variant="light"
        leftSection={<IconCheck size={16} />}
      >
        Saved. Launch with it
      </Button>
    );
  }
  const description = `${winner.label}, the winner of ${sweep.name}`.slice(0, 199) + ".";
  return (
    <>
      <Button
        leftSection={<IconBookmark size={16} />}
        loading={save.isPending}
        onClick={() => save.mutate({ id, run: winner.run, description })}
      >
        Save as preset
      </Button>
      {save.error && (
        <Text size="xs" c="var(--mantine-color-error)" w="100%">
          {save.error.message}
        </Text>
      )}
    </>
  );
}

function Final({ id }: { id: string }) {
  const summary = useExperiment(id).data?.summary;
  if (!summary) return null;
  return (
    <>
      <Results summary={summary} />
      <Notes notes={summary.notes} />
    </>
  );
}

export function Outcome({ sweep }: { sweep: Sweep }) {
  const { winner, final, status, sentence } = sweep;
  const mood = winner?.beats_start ? "won" : status === "running" ? "waiting" : "open";
  const values = Object.entries(winner?.params ?? {}).map(([name, v]) => `${name} = ${setting(v)}`);
  return (
    <Panel role="region" aria-label="Winner">
      <Headline caption={winner ? "Winner" : "State"} {...{ sentence, mood }}>
        {winner?.trial && <SavePreset {...{ sweep, winner }} />}
      </Headline>
      {final && <Final key={status} id={final} />}
      {final && (
        <div className={classes.notes}>
          <Text size="sm">
            {values.length > 0 && `${winner?.label} has ${values.join(", ")}. `}
            <Anchor underline="always" component={Link} to={`/experiments/${final}`} inherit>
              See the final's curves
            </Anchor>
          </Text>
        </div>
      )}
    </Panel>
  );
}
