import equal from "fast-deep-equal";
import type { Problem, Settings } from "../../api/types";
import { messageAt } from "../../ui/problems";
import { withValue } from "../draft";
import { Control } from "./Control";
import { Row } from "./Row";
import type { Field } from "./schema";

interface Props {
  fields: Field[];
  /** Where these fields are in a request, such as `params`. */
  path?: string;
  /** Only those that were changed. */
  values: Settings;
  defaults: Settings;
  problems: Problem[];
  onChange: (values: Settings) => void;
}

export function SchemaFields({ fields, path, values, defaults, problems, onChange }: Props) {
  return fields.map((field) => {
    const { name, label, description } = field;
    const fallback = name in defaults ? defaults[name] : field.default;
    const changed = name in values && !equal(values[name], fallback);
    const set = (value: unknown) =>
      onChange(withValue(values, name, equal(value, fallback) ? undefined : value));
    const error = messageAt(problems, path ? `${path}.${name}` : name);
    return (
      <Row
        key={name}
        label={label}
        description={description}
        onReset={changed ? () => set(undefined) : undefined}
      >
        <Control
          field={field}
          value={name in values ? values[name] : fallback}
          fallback={fallback}
          onChange={set}
          error={error}
        />
      </Row>
    );
  });
}
