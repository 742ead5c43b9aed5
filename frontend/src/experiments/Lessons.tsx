import { Loader, Stack, Text } from "@mantine/core";
import { useNavigate } from "react-router";
import { useLessons } from "../api/experiments";
import { useLaunchAny } from "../api/specs";
import type { ExperimentRequest, Lesson } from "../api/types";
import { counted } from "../ui/format";
import { Caption, Choice } from "../ui/Panel";
import classes from "./experiments.module.css";

/** How much of each description is shown. */
type Detail = "none" | "brief" | "full";

function Card({ lesson: { id, request, error }, detail }: { lesson: Lesson; detail: Detail }) {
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
      {(error || detail !== "none") && (
        <Text size="xs" c="dimmed" lineClamp={error || detail === "full" ? undefined : 4}>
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
export function Lessons({ detail }: { detail: Detail }) {
  const lessons = useLessons().data;
  if (!lessons?.length) return null;
  return (
    <Stack gap={8} component="section" aria-label="Lessons">
      <Caption>Lessons</Caption>
      <div className={detail === "none" ? classes.strip : classes.lessons} data-detail={detail}>
        {lessons.map((lesson) => (
          <Card key={lesson.id} {...{ lesson, detail }} />
        ))}
      </div>
    </Stack>
  );
}
