import { Badge, Input, Text } from "@mantine/core";
import { useAlgorithms } from "../api/catalog";
import type { PresetInfo } from "../api/types";
import { Awaited } from "../ui/Blank";
import { Choice } from "../ui/Panel";
import { messageAt } from "../ui/problems";
import { defaultOf, departs, sameId } from "./advice";
import { omit } from "./draft";
import { Figures, PROCESSOR } from "./Figures";
import classes from "./launch.module.css";
import type { LaunchForm } from "./useLaunchForm";

function Standing({ tuned, changed }: { tuned: PresetInfo | undefined; changed: boolean }) {
  if (!tuned) return "Untuned";
  if (!tuned.measured) return <b>Tuned</b>;
  return changed ? "Not measured as changed" : <Figures measured={tuned.measured} />;
}

function legend(tuned: PresetInfo[], recommended: string | undefined) {
  if (!tuned.length) {
    const rule =
      " The recommendation is a general one: PPO where it fits, or else the first that does.";
    return `No algorithm is tuned for this environment.${recommended ? rule : ""}`;
  }
  const measured = tuned.filter((preset) => preset.measured);
  if (!measured.length) return "A tuned algorithm comes with settings for this environment.";
  const own = measured.filter((preset) => preset.source).length;
  const where = !own
    ? `on ${PROCESSOR}`
    : own === measured.length
      ? "by their author"
      : `on ${PROCESSOR} or, if imported, by their author`;
  return `Scores and times are those of the tuned presets, measured ${where}.`;
}

export function AlgorithmPicker({ form }: { form: LaunchForm }) {
  const query = useAlgorithms();
  if (!query.data || form.advising) return <Awaited query={query} h={200} />;

  const choices = query.data.map((algorithm) => {
    const presets = form.envPresets.filter((preset) => sameId(preset.algorithm, algorithm.id));
    const tuned = defaultOf(presets, algorithm.id);
    const misfit = form.fit.data?.algorithms[algorithm.id];
    // A preset may bring the wrappers that make an algorithm fit.
    const rescue = misfit && !tuned ? presets[0]?.id : undefined;
    const reason = presets.length ? null : misfit;
    const recommended = !reason && sameId(algorithm.id, form.recommended);
    const selected = sameId(algorithm.id, form.algorithm);
    // Choosing another algorithm drops the parameters, and keeps the other changes.
    const changed = departs(selected ? form.changes : omit(form.changes, ["params"]));
    const rank = reason ? 3 : recommended ? 0 : tuned ? 1 : 2;
    const seconds = tuned?.measured?.seconds ?? Number.MAX_VALUE;
    return { ...algorithm, tuned, rescue, reason, recommended, selected, changed, rank, seconds };
  });
  const allTuned = choices.flatMap(({ tuned }) => tuned ?? []);
  const problem = messageAt(form.problems, "algorithm");
  return (
    <>
      <Text size="sm" c="dimmed" mt={-4}>
        {legend(allTuned, form.recommended)}
      </Text>
      <div className={classes.choices}>
        {choices
          .toSorted((one, other) => one.rank - other.rank || one.seconds - other.seconds)
          .map((choice) => (
            <Choice
              key={choice.id}
              className={classes.option}
              selected={choice.selected}
              disabled={Boolean(choice.reason)}
              onClick={() => form.chooseAlgorithm(choice.id, choice.rescue)}
            >
              <span className={classes.optionTitle}>
                {choice.title}
                {choice.recommended && (
                  <Badge component="span" size="sm">
                    Recommended
                  </Badge>
                )}
              </span>
              <Text span size="xs" c="dimmed" flex={1}>
                {choice.reason ?? choice.description}
              </Text>
              {!choice.reason && (
                <span className={classes.standing}>
                  <Standing tuned={choice.tuned} changed={choice.changed} />
                </span>
              )}
            </Choice>
          ))}
      </div>
      {problem && <Input.Error size="md">{problem}</Input.Error>}
    </>
  );
}
