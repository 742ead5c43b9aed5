import { Anchor, Button, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { Link, Navigate, useParams } from "react-router";
import { problemsOf } from "../api/client";
import { useAddSeeds, useExperiment } from "../api/experiments";
import type { Experiment } from "../api/types";
import { Comparison } from "../compare/Comparison";
import { ExportMenu } from "../compare/ExportMenu";
import { budgetInWords } from "../runs/budget";
import { OwnerOnly } from "../session/OwnerOnly";
import { Dialog } from "../ui/Dialog";
import { counted } from "../ui/format";
import { notations } from "../ui/notations";
import { messageAt } from "../ui/problems";
import { useUrlState } from "../ui/useUrlState";
import { ValueInput } from "../ui/ValueInput";
import { BatchPage, Pending } from "./BatchPage";

function AddSeeds({ experiment }: { experiment: Experiment }) {
  const add = useAddSeeds(experiment.id);
  const [seeds, setSeeds] = useState<unknown>(Math.max(10 - experiment.seeds, 5));
  const submit = () => add.mutateAsync(seeds as number);
  return (
    <Dialog action="Add" mutation={add} fields={["seeds"]} submit={submit}>
      <ValueInput
        label="Further seeds"
        description={`For each variant. They have ${experiment.seeds} so far.`}
        notation={notations.count}
        value={seeds}
        onChange={setSeeds}
        error={messageAt(problemsOf(add.error), "seeds")}
        data-autofocus
      />
    </Dialog>
  );
}

function Facts({ experiment: { variants, seeds, summary, sweep } }: { experiment: Experiment }) {
  const common = (words: string[]) => (new Set(words).size === 1 ? words[0] : undefined);
  const specs = summary.groups.map(({ spec }) => spec);
  const facts = [
    common(specs.map(({ env }) => env)),
    `${counted(variants, "variant")} × ${counted(seeds, "seed")}`,
    common(specs.map((spec) => `${budgetInWords(spec)} each`)),
  ];
  return (
    <>
      {facts.filter(Boolean).join(" · ")}
      {sweep && (
        <Anchor underline="always" component={Link} to={`/sweeps/${sweep}`} inherit ml="sm">
          See its sweep
        </Anchor>
      )}
    </>
  );
}

export function ExperimentPage() {
  const { id = "" } = useParams();
  const [address] = useUrlState();
  const query = useExperiment(id);
  const experiment = query.data;
  if (!experiment) return <Pending family="experiments" query={query} />;
  if (experiment.x !== "step" && !address.has("x")) {
    return <Navigate to={`?${new URLSearchParams([...address, ["x", experiment.x]])}`} replace />;
  }
  const selection = { experiment: id };
  const askForSeeds = () =>
    modals.open({ title: "Add seeds", children: <AddSeeds experiment={experiment} /> });
  const actions = (
    <>
      <OwnerOnly>
        <Button variant="default" leftSection={<IconPlus size={16} />} onClick={askForSeeds}>
          Add seeds
        </Button>
      </OwnerOnly>
      <ExportMenu selection={selection} name={experiment.name} />
    </>
  );
  return (
    <BatchPage
      key={id}
      family="experiments"
      batch={experiment}
      facts={<Facts experiment={experiment} />}
      actions={actions}
    >
      {experiment.description && (
        <Text size="sm" maw={900} lh={1.55} style={{ overflowWrap: "anywhere" }}>
          {experiment.description}
        </Text>
      )}
      <Comparison selection={selection} own={experiment.summary} charts={experiment.charts} />
    </BatchPage>
  );
}
