import { SimpleGrid, Stack } from "@mantine/core";
import { useState } from "react";
import { type Unit, unitOf } from "../runs/budget";
import { BudgetInput } from "../runs/BudgetInput";
import { count } from "../ui/format";
import { Panel } from "../ui/Panel";
import { messageAt } from "../ui/problems";
import { ValueInput } from "../ui/ValueInput";
import { omit, withValue } from "./draft";
import { Presets } from "./Presets";
import type { LaunchForm } from "./useLaunchForm";

function Budget({ form: { changes, setChanges, plan, problems } }: { form: LaunchForm }) {
  const [chosen, setChosen] = useState<Unit>();
  const given = (["steps", "episodes"] as const).find((name) => changes[name] != null);
  const unit = given ?? chosen ?? (plan ? unitOf(plan.spec) : "steps");
  const planned = plan?.spec[unit];
  return (
    <BudgetInput
      label="Budget"
      description="How long it may train."
      placeholder={planned ? count(planned) : undefined}
      value={changes[unit]}
      unit={unit}
      onChange={(value, newUnit) => {
        setChosen(newUnit);
        setChanges(withValue(omit(changes, ["steps", "episodes"]), newUnit, value));
      }}
      error={messageAt(problems, "steps", "episodes")}
    />
  );
}

export function Basics({ form, several }: { form: LaunchForm; several: boolean }) {
  return (
    <Panel p="md">
      <Stack gap="lg">
        <Presets form={form} />
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          <ValueInput
            label={several ? "First seed" : "Seed"}
            description={
              several ? "The others count up from it." : "The same seed gives the same run."
            }
            placeholder={several ? "0" : "Random"}
            value={form.changes.seed}
            onChange={(seed) => form.set("seed", seed)}
            error={messageAt(form.problems, "seed")}
          />
          <Budget form={form} />
        </SimpleGrid>
      </Stack>
    </Panel>
  );
}
