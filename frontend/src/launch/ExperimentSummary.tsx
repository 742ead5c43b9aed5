import { Button, CloseButton, Stack, Text } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import type { Settings } from "../api/types";
import { useAlgorithmTitle } from "../catalog/useAlgorithmTitle";
import { GroupName } from "../compare/GroupName";
import { budgetInWords } from "../runs/budget";
import { counted, setting } from "../ui/format";
import { notations } from "../ui/notations";
import { ValueInput } from "../ui/ValueInput";
import { BatchSummary } from "./BatchSummary";
import { omit } from "./draft";
import classes from "./launch.module.css";
import type { LaunchForm } from "./useLaunchForm";
import type { Variants } from "./useVariants";

const changesInWords = ({ params, ...rest }: Settings) =>
  Object.entries({ ...omit(rest, ["env", "algorithm", "name"]), ...(params as Settings) })
    .map(([name, value]) => `${name} = ${setting(value)}`)
    .join(", ");

export function ExperimentSummary({ form, design }: { form: LaunchForm; design: Variants }) {
  const { kept, setKept, isNew, variants, shared, plan } = design;
  const titleOf = useAlgorithmTitle();
  const [seeds, setSeeds] = useState<unknown>(5);
  const spec = plan?.spec;
  const runs = Number.isInteger(seeds) ? variants.length * Number(seeds) : 0;
  return (
    <BatchSummary
      kind="experiment"
      form={form}
      request={variants.length ? { variants, shared, seeds } : undefined}
      sentence={spec ? `Every run trains for ${budgetInWords(spec)}, solved or not.` : ""}
      action={runs > 0 ? `Launch ${counted(runs, "run")}` : "Launch"}
    >
      <Stack gap={6} role="list" aria-label="Variants">
        {variants.map((variant, index) => (
          <div
            key={index}
            role="listitem"
            className={classes.variant}
            data-kept={index < kept.length}
          >
            <div>
              <GroupName
                index={index}
                label={String(variant.name ?? titleOf(String(variant.algorithm)))}
              />
              <Text size="xs" c="dimmed" pl={18}>
                {changesInWords(variant) || "Nothing changed"}
              </Text>
            </div>
            {index < kept.length && (
              <CloseButton
                size="sm"
                aria-label="Remove the variant"
                onClick={() => setKept(kept.toSpliced(index, 1))}
              />
            )}
          </div>
        ))}
      </Stack>
      {isNew || !kept.length ? (
        <Button
          variant="default"
          size="xs"
          mt={-6}
          leftSection={<IconPlus size={14} />}
          disabled={!isNew}
          onClick={() => setKept(variants)}
        >
          Keep this variant, and add another
        </Button>
      ) : (
        <Text size="xs" c="dimmed" mt={-6} mih={30}>
          Choose another algorithm or change a parameter, and it appears here as the next variant.
        </Text>
      )}
      <ValueInput
        label="Seeds for each"
        description="With fewer than 4, no difference can be told from luck."
        notation={notations.count}
        placeholder="5"
        value={seeds}
        onChange={setSeeds}
      />
    </BatchSummary>
  );
}
