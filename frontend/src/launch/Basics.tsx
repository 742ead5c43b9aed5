import { Badge, Input, Radio, SimpleGrid, Stack } from "@mantine/core";
import { useState } from "react";
import { NO_PRESET } from "../api/types";
import { type Unit, unitOf } from "../runs/budget";
import { BudgetInput } from "../runs/BudgetInput";
import { count } from "../ui/format";
import { Panel } from "../ui/Panel";
import { messageAt } from "../ui/problems";
import { ValueInput } from "../ui/ValueInput";
import { omit, withValue } from "./draft";
import type { LaunchForm } from "./useLaunchForm";

const KINDS = { tuned: "Tuned", classic: "Classic", saved: "Saved" };

function Presets({ form }: { form: LaunchForm }) {
  const tuned = form.presets.some(({ kind }) => kind === "tuned");
  const options = [
    ...form.presets
      .toSorted((one, other) => Number(other.kind === "tuned") - Number(one.kind === "tuned"))
      .map(({ id, kind, description }) => ({
        id,
        title: KINDS[kind],
        badge: id,
        description,
      })),
    {
      id: NO_PRESET,
      title: "Defaults",
      badge: tuned ? undefined : "untuned pair",
      description: tuned
        ? "The algorithm's general settings."
        : "The algorithm's general settings. They were not tuned for this environment, so it may learn slowly or need changes.",
    },
  ];
  const problem = messageAt(form.problems, "preset");
  return (
    <Radio.Group label="Preset" value={form.presetId} onChange={form.choosePreset}>
      <Stack gap="sm" mt={8}>
        {options.map(({ id, title, badge, description }) => (
          <Radio
            key={id}
            value={id}
            description={description}
            label={
              <>
                {title}
                {badge && (
                  <Badge
                    component="span"
                    ml={8}
                    size="sm"
                    fw={500}
                    color={id === NO_PRESET ? "orange" : "gray"}
                  >
                    {badge}
                  </Badge>
                )}
              </>
            }
          />
        ))}
        {problem && <Input.Error>{problem}</Input.Error>}
      </Stack>
    </Radio.Group>
  );
}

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
