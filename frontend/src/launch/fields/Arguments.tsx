import { Button, CloseButton, Group, TextInput } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import equal from "fast-deep-equal";
import { useState } from "react";
import type { Settings } from "../../api/types";
import { notations } from "../../ui/notations";
import { ValueInput } from "../../ui/ValueInput";
import { Row } from "./Row";

interface Props {
  label: string;
  description: string;
  value: Settings | undefined;
  preset: Settings;
  onChange: (value: Settings | undefined) => void;
  error?: string;
}

type Pair = [name: string, value: unknown];

const complete = (pairs: Pair[]): Settings =>
  Object.fromEntries(
    pairs
      .filter(([name, value]) => name.trim() && value !== undefined)
      .map(([name, value]) => [name.trim(), value]),
  );

/** Rows of names and values. They add to the preset's, which can be changed but not removed. */
export function Arguments({ label, description, value, preset, onChange, error }: Props) {
  const current = { ...preset, ...value };
  // Rows that are half filled in exist only here.
  const [edited, setEdited] = useState<Pair[]>([]);
  const pairs =
    equal({ ...preset, ...complete(edited) }, current) && edited.length
      ? edited
      : Object.entries(current);
  function update(next: Pair[]) {
    setEdited(next);
    onChange(equal({ ...preset, ...complete(next) }, preset) ? undefined : complete(next));
  }
  const names = pairs.map(([name]) => name.trim());
  const twice = names.find((name, index) => name && names.indexOf(name) < index);
  return (
    <Row
      label={label}
      description={description}
      onReset={value && (() => update([]))}
      error={twice ? `${twice} is given twice.` : error}
    >
      {pairs.map(([name, each], index) => {
        const fixed = Object.hasOwn(preset, name) && names.indexOf(name) === index;
        return (
          <Group key={index} gap={6} wrap="nowrap">
            <TextInput
              aria-label="Argument name"
              placeholder="name"
              autoComplete="off"
              spellCheck={false}
              flex={1}
              value={name}
              readOnly={fixed}
              onChange={(event) => update(pairs.with(index, [event.target.value, each]))}
            />
            <ValueInput
              aria-label="Argument value"
              placeholder={each === null ? "null" : "value"}
              flex={1}
              notation={notations.literal}
              value={each}
              onChange={(next) => update(pairs.with(index, [name, next]))}
            />
            <CloseButton
              aria-label={`Remove ${name || "argument"}`}
              disabled={fixed}
              onClick={() => update(pairs.toSpliced(index, 1))}
            />
          </Group>
        );
      })}
      <Button
        size="xs"
        variant="default"
        ml="auto"
        leftSection={<IconPlus size={14} />}
        onClick={() => setEdited([...pairs, ["", undefined]])}
      >
        Add argument
      </Button>
    </Row>
  );
}
