import { Input, SegmentedControl } from "@mantine/core";
import type { Settings } from "../../api/types";
import { withValue } from "../draft";
import { Control, type ControlProps } from "./Control";
import classes from "./fields.module.css";
import { Description } from "./Row";

const LABELS: Record<string, string> = {
  start: "From",
  end: "To",
  shape: "Shape",
  over: "Over",
  unit: "Counted in",
  share: "Share of budget",
};

const isSchedule = (value: unknown): value is Settings =>
  typeof value === "object" && value !== null;

/** A number that is either constant or moves during training. */
export function ScheduleControl({ field, value, fallback, onChange, error }: ControlProps) {
  function switchTo(mode: string) {
    if ((mode === "Schedule") === isSchedule(fallback)) onChange(fallback);
    else onChange(isSchedule(value) ? value.start : { start: value ?? 1, end: 0 });
  }
  const modes = (
    <SegmentedControl
      size="xs"
      aria-label={`Kind of ${field.label}`}
      data={["Constant", "Schedule"]}
      value={isSchedule(value) ? "Schedule" : "Constant"}
      onChange={switchTo}
    />
  );
  if (!isSchedule(value)) {
    // An emptied constant must not fall back to a default that is a schedule, in mid-typing.
    const setConstant = (next: unknown) =>
      onChange(next === undefined && isSchedule(fallback) ? "" : next);
    return (
      <div className={classes.constant}>
        <Control
          field={{ ...field, kind: "number" }}
          value={value}
          fallback={isSchedule(fallback) ? undefined : fallback}
          onChange={setConstant}
          error={error}
        />
        {modes}
      </div>
    );
  }
  // The length is `over` if that is given, and otherwise `share` of the budget.
  const parts = Object.entries(LABELS).flatMap(([name, label]) => {
    const part = field.fields?.find((each) => each.name === name);
    return part && (name !== "share" || value.over == null) ? [{ ...part, label }] : [];
  });
  return (
    <>
      <div className={classes.constant}>{modes}</div>
      <div className={classes.parts}>
        {parts.map((part) => (
          <Control
            key={part.name}
            labelled
            field={part}
            value={value[part.name] ?? part.default}
            onChange={(next) => onChange(withValue(value, part.name, next))}
          />
        ))}
      </div>
      <Description text={parts.find((part) => part.name === "shape")?.description} />
      {error && <Input.Error>{error}</Input.Error>}
    </>
  );
}
