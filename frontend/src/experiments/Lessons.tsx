import { Loader, Stack, Text } from "@mantine/core";
import { useNavigate } from "react-router";
import { useLaunchAny, useLessons } from "../api/experiments";
import type { ExperimentRequest, Lesson } from "../api/types";
import { counted } from "../ui/format";
import { Caption, Choice } from "../ui/Panel";
import classes from "./experiments.module.css";

function Card({ lesson: { id, request, error }, compact }: { lesson: Lesson; compact: boolean }) {
  const launch = useLaunchAny({ showsOwnError: false });
  const navigate = useNavigate();
  const { name, description, variants, seeds = 5 } = (request ?? {}) as Partial<ExperimentRequest>;
  const start = () =>
    request && launch.mutate({ kind: "experiment", request }, { onSuccess: (to) => navigate(to) });
  return (
    <Choice
      className={classes.lesson}
      disabled={!request}
      onClick={launch.isPending ? undefined : start}
    >
      <Text fw={600} size="sm" lh={1.3}>
        {name || id}
      </Text>
      {(error || !compact) && (
        <Text size="xs" c="dimmed" lineClamp={error ? undefined : 4}>
          {error ?? description}
        </Text>
      )}
      {variants && (
        <span className={classes.size}>
          {counted(variants.length, "variant")} × {counted(seeds, "seed")}
          {launch.isPending ? <Loader size={12} /> : <b>Start</b>}
        </span>
      )}
    </Choice>
  );
}

/** Ready experiments, which one click starts. */
export function Lessons({ compact = false }) {
  const lessons = useLessons().data;
  if (!lessons?.length) return null;
  return (
    <Stack gap={8} component="section" aria-label="Lessons">
      <Caption>Lessons</Caption>
      <div className={compact ? classes.strip : classes.lessons}>
        {lessons.map((lesson) => (
          <Card key={lesson.id} {...{ lesson, compact }} />
        ))}
      </div>
    </Stack>
  );
}
