import { Badge, Group, Input, Skeleton, Text } from "@mantine/core";
import { useAlgorithms } from "../api/catalog";
import { LoadFailure } from "../ui/Blank";
import { Choice } from "../ui/Panel";
import { messageAt } from "../ui/problems";
import classes from "./launch.module.css";
import type { LaunchForm } from "./useLaunchForm";

export function AlgorithmPicker({ form }: { form: LaunchForm }) {
  const query = useAlgorithms();
  if (query.error && !query.data) return <LoadFailure query={query} />;
  if (!query.data || (form.fit.isPending && !form.algorithm))
    return <Skeleton h={200} radius={12} />;

  const choices = query.data.map((algorithm) => {
    const presets = form.envPresets.filter((preset) => preset.algorithm === algorithm.id);
    const tuned = presets.some((preset) => preset.kind === "tuned");
    const misfit = form.fit.data?.algorithms[algorithm.id];
    // A preset may bring the wrappers that make an algorithm fit.
    const rescue = misfit && !tuned ? presets[0]?.id : undefined;
    return { ...algorithm, tuned, rescue, reason: presets.length ? null : misfit };
  });
  const rank = ({ tuned, reason }: (typeof choices)[number]) => (reason ? 2 : tuned ? 0 : 1);
  const problem = messageAt(form.problems, "algorithm");
  return (
    <>
      <div className={classes.choices}>
        {choices
          .toSorted((one, other) => rank(one) - rank(other))
          .map(({ id, title, description, tuned, rescue, reason }) => (
            <Choice
              key={id}
              className={classes.option}
              selected={id === form.algorithm}
              disabled={Boolean(reason)}
              onClick={() => form.chooseAlgorithm(id, rescue)}
            >
              <Group component="span" justify="space-between" gap={6} wrap="nowrap" align="start">
                <Text span fw={600} size="sm">
                  {title}
                </Text>
                {tuned && (
                  <Badge component="span" size="sm" flex="none">
                    tuned
                  </Badge>
                )}
              </Group>
              <Text span size="xs" c="dimmed">
                {reason ?? description}
              </Text>
            </Choice>
          ))}
      </div>
      {problem && <Input.Error size="md">{problem}</Input.Error>}
    </>
  );
}
