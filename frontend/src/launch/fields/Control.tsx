import { Input, NativeSelect, Switch, TagsInput } from "@mantine/core";
import type { Settings } from "../../api/types";
import { notations } from "../../ui/notations";
import { ValueInput } from "../../ui/ValueInput";
import { withValue } from "../draft";
import classes from "./fields.module.css";
import { ScheduleControl } from "./ScheduleControl";
import type { Field } from "./schema";

export interface ControlProps {
  field: Field;
  value: unknown;
  /** The value that the field has if left alone. */
  fallback?: unknown;
  onChange: (value: unknown) => void;
  error?: string;
  /** Show the label; otherwise it is only read out. */
  labelled?: boolean;
}

/** An object that can be switched off, with a control for each of its parts. */
function ObjectControl({ field, value, fallback, onChange, error }: ControlProps) {
  const parts = value as Settings | null | undefined;
  return (
    <>
      <Switch
        aria-label={field.label}
        checked={Boolean(parts)}
        onChange={(event) => onChange(event.target.checked ? (fallback ?? {}) : null)}
      />
      {parts && (
        <div className={classes.parts}>
          {field.fields?.map((part) => (
            <Control
              key={part.name}
              labelled
              field={part}
              value={parts[part.name] ?? part.default}
              onChange={(next) => onChange(withValue(parts, part.name, next))}
            />
          ))}
        </div>
      )}
      {error && <Input.Error>{error}</Input.Error>}
    </>
  );
}

export function Control(props: ControlProps) {
  const { field, value, fallback, onChange, error, labelled } = props;
  const shared = labelled
    ? { label: field.label, error, size: "xs", title: field.description }
    : { "aria-label": field.label, error };
  const choose = (choices: unknown[]) => {
    const all = field.nullable ? [null, ...choices] : choices;
    const data = all.map((choice, index) => ({
      value: String(index),
      label: String(choice ?? "none"),
    }));
    return (
      <NativeSelect
        {...shared}
        data={data}
        value={Math.max(0, all.indexOf(value))}
        onChange={(event) => onChange(all[Number(event.target.value)])}
      />
    );
  };
  switch (field.kind) {
    case "schedule":
      return <ScheduleControl {...props} />;
    case "object":
      return <ObjectControl {...props} />;
    case "choice":
      return choose(field.choices ?? []);
    case "boolean":
      if (field.nullable) return choose([true, false]);
      return (
        <Switch
          {...shared}
          checked={value === true}
          onChange={(event) => onChange(event.target.checked)}
        />
      );
    case "tags":
      return <TagsInput {...shared} value={value as string[]} onChange={onChange} />;
    default: {
      const notation = notations[field.kind];
      const placeholder = field.nullable
        ? "none"
        : fallback == null
          ? undefined
          : notation.write(fallback);
      return (
        <ValueInput
          {...shared}
          notation={notation}
          placeholder={placeholder}
          value={value}
          onChange={(next) => onChange(next === undefined && field.nullable ? null : next)}
        />
      );
    }
  }
}
