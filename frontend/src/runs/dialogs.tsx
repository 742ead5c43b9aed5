/** The questions that come before acting on runs. */

import { Alert, TagsInput, Text, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useState } from "react";
import { problemsOf } from "../api/client";
import { useAddTags, useDeleteRuns, useResumeRun, useUpdateRun } from "../api/runs";
import type { ResumeRequest, Run } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { count, counted } from "../ui/format";
import { messageAt } from "../ui/problems";
import { largerBudget, unitOf } from "./budget";
import { BudgetInput } from "./BudgetInput";

function Label({ run }: { run: Run }) {
  const update = useUpdateRun(run.id);
  const [name, setName] = useState(run.name);
  const [tags, setTags] = useState(run.tags);
  const problems = problemsOf(update.error);
  return (
    <Dialog
      action="Save"
      mutation={update}
      fields={["name", "tags"]}
      submit={() => update.mutateAsync({ name, tags })}
    >
      <TextInput
        label="Name"
        value={name}
        onChange={(event) => setName(event.target.value)}
        error={messageAt(problems, "name")}
        data-autofocus
      />
      <TagsInput
        label="Tags"
        description="Press Enter after each."
        value={tags}
        onChange={setTags}
        error={messageAt(problems, "tags")}
      />
    </Dialog>
  );
}

function AddTags({ runs }: { runs: Run[] }) {
  const add = useAddTags(runs);
  const [tags, setTags] = useState<string[]>([]);
  return (
    <Dialog action="Add tags" mutation={add} submit={() => add.mutateAsync(tags)}>
      <TagsInput
        label="Tags"
        description="Press Enter after each."
        value={tags}
        onChange={setTags}
        data-autofocus
      />
    </Dialog>
  );
}

function Delete({ runs, onDeleted }: { runs: Run[]; onDeleted: () => void }) {
  const remove = useDeleteRuns();
  return (
    <Dialog
      action="Delete"
      color="red"
      mutation={remove}
      submit={() => remove.mutateAsync(runs).then(onDeleted)}
    >
      <Text size="sm">
        The curves, policies and checkpoints of{" "}
        <b>{runs.length === 1 ? runs[0]?.name : `these ${runs.length} runs`}</b> will be removed for
        good.
      </Text>
    </Dialog>
  );
}

/** A run whose budget is spent, or that has met its goal, goes on only with a new budget. */
export const needsBudget = (run: Run) => run.status === "finished";

function Resume({ run }: { run: Run }) {
  const resume = useResumeRun(run.id);
  const [unit, setUnit] = useState(unitOf(run.spec));
  const [budget, setBudget] = useState<unknown>();
  const changed = run.changed_sources.length > 0;
  const request = {
    ...(needsBudget(run) && { [unit]: budget ?? largerBudget(run, unit) }),
    accept_changed_sources: changed,
  } as ResumeRequest;
  return (
    <Dialog
      action={changed ? "Resume with the new code" : "Train on"}
      mutation={resume}
      fields={needsBudget(run) ? [unit] : []}
      submit={() => resume.mutateAsync(request)}
    >
      {changed && (
        <Alert color="yellow" title="The code has changed">
          Edited since this run trained: {run.changed_sources.join(", ")}. From here on, its curve
          would come from the new code.
        </Alert>
      )}
      {needsBudget(run) && (
        <BudgetInput
          label="New total budget"
          description={`It has trained for ${count(run[unit])} ${unit} so far.`}
          value={budget ?? largerBudget(run, unit)}
          unit={unit}
          onChange={(value, newUnit) => {
            setBudget(value);
            setUnit(newUnit);
          }}
          error={messageAt(problemsOf(resume.error), unit)}
          data-autofocus
        />
      )}
    </Dialog>
  );
}

export const dialogs = {
  label: (run: Run) => modals.open({ title: "Rename and tag", children: <Label run={run} /> }),
  addTags: (runs: Run[]) =>
    modals.open({ title: `Tag ${counted(runs.length, "run")}`, children: <AddTags runs={runs} /> }),
  resume: (run: Run) =>
    modals.open({
      title: needsBudget(run) ? "Extend this run" : "Resume this run",
      children: <Resume run={run} />,
    }),
  delete: (runs: Run[], onDeleted: () => void) =>
    modals.open({
      title: `Delete ${counted(runs.length, "run")}?`,
      children: <Delete runs={runs} onDeleted={onDeleted} />,
    }),
};
