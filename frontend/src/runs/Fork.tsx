import { Group, NativeSelect, ScrollArea, Text, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useEffect, useRef, useState } from "react";
import { useNavigate } from "react-router";
import { useAlgorithms } from "../api/catalog";
import { problemsOf } from "../api/client";
import { useSnapshots } from "../api/results";
import { useForkRun } from "../api/runs";
import type { Run, Settings } from "../api/types";
import { Arguments } from "../launch/fields/Arguments";
import { fieldsOf } from "../launch/fields/schema";
import { SchemaFields } from "../launch/fields/SchemaFields";
import { Dialog } from "../ui/Dialog";
import { count, measure } from "../ui/format";
import { messageAt } from "../ui/problems";
import { unitOf } from "./budget";
import { BudgetInput } from "./BudgetInput";

const CHECKPOINT = "checkpoint";
/** The server refuses a change to any parameter that shapes the policy. These always do. */
const NEVER_CHANGE = [
  "hidden",
  "activation",
  "channels",
  "normalize_observations",
  "buckets",
  "bounds",
];

function Fork({ run, from }: { run: Run; from?: number }) {
  const fork = useForkRun(run.id);
  const navigate = useNavigate();
  const snapshots = useSnapshots(run.id).data?.toReversed() ?? [];
  const algorithm = useAlgorithms().data?.find(({ id }) => id === run.spec.algorithm);
  const [start, setStart] = useState(String(from ?? CHECKPOINT));
  const [name, setName] = useState("");
  const [unit, setUnit] = useState(unitOf(run.spec));
  const [budget, setBudget] = useState<unknown>();
  const [params, setParams] = useState<Settings>({});
  const [kwargs, setKwargs] = useState<Settings>();
  const settings = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const refused = settings.current?.querySelector("[role=alert], [aria-invalid=true]");
    refused?.scrollIntoView({ block: "center" });
  }, [fork.error]);

  const snapshot = snapshots.find(({ id }) => String(id) === start);
  const spent = snapshot ? (unit === "steps" ? snapshot.step : snapshot.episode) : run[unit];
  const planned = run.spec[unit] ?? spent;
  const total = budget ?? (planned > spent ? planned : spent + Math.max(planned, 1));
  const problems = problemsOf(fork.error);
  const starts = snapshots.map(({ id, step, mean }) => {
    const best = id === run.best_snapshot ? " (best)" : "";
    const scored = mean === null ? "" : `, return ${measure(mean)}`;
    return { value: String(id), label: `Snapshot #${id}${best}: step ${count(step)}${scored}` };
  });
  const request = {
    snapshot: start === CHECKPOINT ? null : Number(start),
    name,
    [unit]: total,
    params,
    env_kwargs: kwargs,
  };
  return (
    <Dialog
      action="Fork"
      mutation={fork}
      fields={["snapshot", "name", unit, "params", "env_kwargs"]}
      submit={() => fork.mutateAsync(request).then(({ id }) => navigate(`/runs/${id}`))}
    >
      <NativeSelect
        label="Begin with"
        description={
          start === CHECKPOINT
            ? "Weights, optimiser and memory. Left unchanged, the fork goes on exactly as this run would."
            : "That snapshot's weights, with a fresh optimiser and memory."
        }
        data={[{ value: CHECKPOINT, label: "The newest checkpoint" }, ...starts]}
        value={start}
        onChange={(event) => setStart(event.target.value)}
        error={messageAt(problems, "snapshot")}
        data-autofocus
      />
      <Group align="start">
        <TextInput
          label="Name"
          flex="1 1 240px"
          placeholder={`${run.name} (fork)`}
          value={name}
          onChange={(event) => setName(event.target.value)}
          error={messageAt(problems, "name")}
        />
        <BudgetInput
          label={`Total budget, of which ${count(spent)} are spent`}
          flex="1 1 240px"
          value={total}
          unit={unit}
          onChange={(value, newUnit) => {
            setBudget(value);
            setUnit(newUnit);
          }}
          error={messageAt(problems, unit)}
        />
      </Group>
      <div>
        <Text size="sm" fw={600} mb={6}>
          What to change
        </Text>
        <ScrollArea.Autosize
          mah="38vh"
          ml={-10}
          viewportProps={{ style: { paddingLeft: 10 } }}
          type="always"
          offsetScrollbars
          viewportRef={settings}
        >
          <Arguments
            label="Environment arguments"
            description="Any that leave its observations and actions the same shape."
            value={kwargs}
            preset={run.spec.env_kwargs}
            onChange={setKwargs}
            error={messageAt(problems, "env_kwargs")}
          />
          {algorithm && (
            <SchemaFields
              path="params"
              fields={fieldsOf(algorithm.params_schema).filter(
                ({ name }) => !NEVER_CHANGE.includes(name),
              )}
              values={params}
              defaults={run.spec.params}
              problems={problems}
              onChange={setParams}
            />
          )}
        </ScrollArea.Autosize>
      </div>
    </Dialog>
  );
}

export const openFork = (run: Run, snapshot?: number) =>
  modals.open({ title: "Fork this run", size: 760, children: <Fork run={run} from={snapshot} /> });
