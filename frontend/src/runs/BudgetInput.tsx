import { NativeSelect, type TextInputProps } from "@mantine/core";
import { notations } from "../ui/notations";
import { ValueInput } from "../ui/ValueInput";
import type { Unit } from "./budget";

interface Props extends Omit<TextInputProps, "value" | "onChange"> {
  value: unknown;
  unit: Unit;
  onChange: (value: unknown, unit: Unit) => void;
}

export function BudgetInput({ unit, onChange, ...props }: Props) {
  const units = (
    <NativeSelect
      aria-label="Unit"
      data={["steps", "episodes"]}
      value={unit}
      onChange={(event) => onChange(undefined, event.target.value as Unit)}
      w={108}
      rightSectionWidth={28}
      styles={{
        wrapper: { margin: 0 },
        input: { borderStartStartRadius: 0, borderEndStartRadius: 0 },
      }}
    />
  );
  return (
    <ValueInput
      {...props}
      notation={notations.count}
      onChange={(value) => onChange(value, unit)}
      rightSection={units}
      rightSectionWidth={108}
      rightSectionProps={{ style: { inset: "0 0 0 auto" } }}
    />
  );
}
