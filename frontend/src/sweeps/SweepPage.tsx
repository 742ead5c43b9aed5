import { Anchor, Group, Progress, Stack, Table, Text } from "@mantine/core";
import { Link, useParams } from "react-router";
import { useSweep } from "../api/experiments";
import type { Sweep, Trial } from "../api/types";
import { isSpeed, judged, judgeLabel } from "../compare/judges";
import { BatchPage, Pending } from "../experiments/BatchPage";
import { DataTable, headings } from "../ui/DataTable";
import { counted, setting } from "../ui/format";
import { Sheet } from "../ui/Sheet";
import { Coordinates } from "./Coordinates";
import { History } from "./History";
import { Outcome } from "./Outcome";
import { SAMPLERS } from "./samplers";
import classes from "./sweeps.module.css";

const STATES = { running: "Running", complete: "Complete", pruned: "Pruned", failed: "Failed" };

function Importance({ sweep }: { sweep: Sweep }) {
  const shares = Object.entries(sweep.importance);
  return (
    <Stack gap="sm" px="md" pb="md">
      {shares.map(([name, share]) => (
        <div key={name}>
          <Group justify="space-between" fz="sm" mb={3}>
            <span>{name}</span>
            <b>{Math.round(share * 100)}%</b>
          </Group>
          <Progress value={share * 100} size={6} aria-label={`Importance of ${name}`} />
        </div>
      ))}
      {!shares.length && (
        <Text size="sm" c="dimmed">
          This takes two parameters, and eight trials that have ended with different results.
        </Text>
      )}
    </Stack>
  );
}

function Trials({ sweep: { trials, ranges, judge } }: { sweep: Sweep }) {
  const merit = ({ value, state }: Trial) =>
    state === "running" ? 1e300 : value === null ? -1e300 : isSpeed(judge) ? -value : value;
  const names = Object.keys(ranges);
  return (
    <DataTable label="Trials" head={headings(["Trial", "State", judgeLabel(judge), ...names])}>
      {trials
        .toSorted((one, other) => merit(other) - merit(one))
        .map(({ number, run, state, value, params, error }) => (
          <Table.Tr key={number}>
            <Table.Td>
              {run ? (
                <Anchor component={Link} to={`/runs/${run}`} inherit fw={600}>
                  Trial {number}
                </Anchor>
              ) : (
                `Trial ${number}`
              )}
            </Table.Td>
            <Table.Td c={state === "complete" ? undefined : "dimmed"} className={classes.state}>
              {state === "complete" && value === null && isSpeed(judge)
                ? "Unsolved"
                : STATES[state]}
              {error && `: ${error}`}
            </Table.Td>
            <Table.Td fw={600}>{judged(value, judge)}</Table.Td>
            {names.map((name) => (
              <Table.Td key={name}>{setting(params[name])}</Table.Td>
            ))}
          </Table.Tr>
        ))}
    </DataTable>
  );
}

export function SweepPage() {
  const { id = "" } = useParams();
  const query = useSweep(id);
  const sweep = query.data;
  if (!sweep) return <Pending family="sweeps" query={query} />;
  const sampler = SAMPLERS.find(({ value }) => value === sweep.sampler)?.label;
  const pruned = sweep.trials.filter(({ state }) => state === "pruned").length;
  const facts = `${sampler} search · ${counted(sweep.planned, "trial")} · ${pruned} pruned`;
  return (
    <BatchPage key={id} family="sweeps" batch={sweep} facts={facts}>
      <Outcome sweep={sweep} />
      <div className={classes.pair}>
        <Sheet
          title="History"
          text={`${judgeLabel(sweep.judge)} of each trial, and the best so far. × has no result.`}
        >
          <History sweep={sweep} />
        </Sheet>
        <Sheet title="Importance" text="What sets the best quarter apart.">
          <Importance sweep={sweep} />
        </Sheet>
      </div>
      <Sheet title="Parallel coordinates" text="A line for each trial. A click opens its run.">
        <Coordinates sweep={sweep} />
      </Sheet>
      <Sheet title="Trials" text="Each is one run, so a single result is partly luck.">
        <Trials sweep={sweep} />
      </Sheet>
    </BatchPage>
  );
}
