import { Text, Tooltip } from "@mantine/core";
import { useDebouncedCallback, useDidUpdate } from "@mantine/hooks";
import { useState } from "react";
import { notations } from "../ui/notations";
import { ValueInput } from "../ui/ValueInput";
import { isSeed, type PlayChoice } from "./usePlayChoice";

export function SeedInput({ choice, playing }: { choice: PlayChoice; playing?: number }) {
  const [value, setValue] = useState<unknown>(choice.seed);
  // The tools below the player have a field for the same seed.
  useDidUpdate(() => setValue(choice.seed), [choice.seed]);
  const apply = useDebouncedCallback(choice.setSeed, 350);
  const invalid = value !== undefined && !isSeed(value);
  return (
    <Tooltip label="A seed is a whole number from 0 to 4,294,967,295." opened={invalid}>
      <ValueInput
        size="xs"
        w={100}
        aria-label="Seed"
        leftSection={
          <Text fz={12} c="dimmed">
            Seed
          </Text>
        }
        leftSectionWidth={44}
        leftSectionPointerEvents="none"
        placeholder={playing?.toString()}
        notation={{ read: notations.number.read, write: String }}
        value={value}
        error={invalid}
        onChange={(next) => {
          setValue(next);
          if (next === undefined || isSeed(next)) apply(next);
        }}
      />
    </Tooltip>
  );
}
