/** A preset's measured score and time, in brief and in full. */

import { Text } from "@mantine/core";
import { NO_PRESET, type PresetInfo } from "../api/types";
import { counted, duration, measure } from "../ui/format";
import { departs } from "./advice";
import classes from "./launch.module.css";
import type { LaunchForm } from "./useLaunchForm";

type Measured = NonNullable<PresetInfo["measured"]>;

export const PROCESSOR = "one core of an AMD EPYC processor";

export function Figures({ measured }: { measured: Measured }) {
  return (
    <span className={classes.figures}>
      Scored <b>{measure(measured.score)}</b> in <b>{duration(measured.seconds)}</b>
    </span>
  );
}

function method({ seeds, solved }: Measured, imported: boolean) {
  const runs = seeds === 1 ? "One run" : `Medians of ${counted(seeds, "seed")}`;
  const where = imported ? "as the preset's author measured" : `on ${PROCESSOR}`;
  const sentence = `${runs}, ${where}.`;
  if (solved === null) return sentence;
  if (seeds === 1) return `${sentence} It ${solved ? "reached" : "missed"} the goal.`;
  return `${sentence} ${solved === seeds ? "All" : `${solved} of them`} reached the goal.`;
}

/** What is known of how the form's request will do. */
export function Outlook({ form: { preset, presetId, changes } }: { form: LaunchForm }) {
  const note = (text: string) => (
    <Text size="xs" c="dimmed">
      {text}
    </Text>
  );
  if (presetId !== NO_PRESET && !preset?.measured) return null;
  return (
    <div className={classes.outlook} role="status" aria-label="What to expect">
      {!preset?.measured ? (
        <>
          <b>Untuned</b>
          {note("With the algorithm's general settings, it may learn slowly or need changes.")}
        </>
      ) : departs(changes) ? (
        <>
          <b>Not measured with your changes</b>
          {note(`The score and time of ${preset.id} hold only for its own settings.`)}
        </>
      ) : (
        <>
          <Figures measured={preset.measured} />
          {note(method(preset.measured, Boolean(preset.source)))}
        </>
      )}
    </div>
  );
}
