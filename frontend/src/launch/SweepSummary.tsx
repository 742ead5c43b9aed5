import { Input, SegmentedControl, Switch } from "@mantine/core";
import { useState } from "react";
import { budgetInWords } from "../runs/budget";
import { SAMPLERS } from "../sweeps/samplers";
import { notations } from "../ui/notations";
import { ValueInput } from "../ui/ValueInput";
import { BatchSummary } from "./BatchSummary";
import classes from "./launch.module.css";
import type { LaunchForm } from "./useLaunchForm";
import type { SweepDraft } from "./useSweepDraft";

export function SweepSummary({ form, draft }: { form: LaunchForm; draft: SweepDraft }) {
  const { ranges, sampler, setSampler } = draft;
  const [trials, setTrials] = useState<unknown>();
  const [seeds, setSeeds] = useState<unknown>();
  const [prune, setPrune] = useState(true);
  const names = Object.keys(ranges);
  const budget = form.plan ? `, with ${budgetInWords(form.plan.spec)} a trial` : "";
  return (
    <BatchSummary
      kind="sweep"
      form={form}
      request={
        names.length ? { start: form.request, ranges, sampler, trials, seeds, prune } : undefined
      }
      sentence={
        !names.length
          ? "Tick at least one parameter to search."
          : `Searches ${new Intl.ListFormat("en").format(names)}${budget}. The three leaders then meet the starting point on fresh seeds.`
      }
      action="Launch the sweep"
    >
      <Input.Wrapper
        label="Search"
        description={SAMPLERS.find(({ value }) => value === sampler)?.sentence}
      >
        <SegmentedControl
          fullWidth
          size="xs"
          mt={6}
          data={SAMPLERS}
          value={sampler}
          onChange={setSampler}
        />
      </Input.Wrapper>
      <div className={classes.halves}>
        <ValueInput
          label="Trials"
          notation={notations.count}
          placeholder={sampler === "grid" ? "The whole grid" : "30"}
          value={trials}
          onChange={setTrials}
        />
        <ValueInput
          label="Fresh seeds"
          notation={notations.count}
          placeholder="5"
          value={seeds}
          onChange={setSeeds}
        />
      </div>
      <Switch label="Prune trials that lag" checked={prune} onChange={() => setPrune(!prune)} />
    </BatchSummary>
  );
}
