import { Group, Progress, Stack, Text } from "@mantine/core";
import { useInViewport } from "@mantine/hooks";
import { Link } from "react-router";
import { useSeries } from "../api/results";
import { useRuns } from "../api/runs";
import { RETURN, type Run } from "../api/types";
import { urls } from "../api/urls";
import { Sparkline } from "../charts/Sparkline";
import { Screen } from "../player/Screen";
import { usePlayer } from "../player/usePlayer";
import { count, measure } from "../ui/format";
import { Lamp } from "../ui/Lamp";
import { Caption } from "../ui/Panel";
import classes from "./home.module.css";

/** Each tile keeps a player process busy. */
const MOST_TILES = 6;

function Video({ id }: { id: string }) {
  const { ref, inViewport } = useInViewport();
  const player = usePlayer(inViewport ? urls.player(id, "live") : undefined);
  return (
    <div ref={ref} className={classes.video}>
      <Screen player={player} compact />
    </div>
  );
}

function Tile({ run }: { run: Run }) {
  const curve = useSeries(
    run.id,
    { key: RETURN, x: "step", points: 80 },
    { refetchInterval: 1500 },
  ).data;
  return (
    <Link to={`/runs/${run.id}`} className={classes.tile}>
      <Video id={run.id} />
      <Stack gap={6} p="sm" px="md" flex={1} miw={0} justify="space-between">
        <Text fw={600} size="sm" truncate>
          {run.name}
        </Text>
        <Sparkline x={curve?.x} y={curve?.mean ?? []} height={52} />
        <Group justify="space-between" gap="xs" wrap="nowrap">
          <Text
            size="xs"
            c={run.stalled ? "var(--mantine-color-orange-light-color)" : "dimmed"}
            truncate
          >
            {run.stalled ? "Stalled" : `${count(run.steps)} steps`}
          </Text>
          <Text size="sm" fw={600} title="Mean return of the last 100 episodes">
            {measure(run.recent_return)}
          </Text>
        </Group>
        <Progress value={run.progress * 100} size={4} aria-label="Budget spent" />
      </Stack>
    </Link>
  );
}

export function LiveTiles() {
  const page = useRuns({ status: ["running"], limit: MOST_TILES }).data;
  if (!page?.total) return null;
  return (
    <Stack component="section" gap={8} aria-label="Training now">
      <Group gap={8}>
        <Lamp color="red" pulse />
        <Caption>
          Training now{page.total > MOST_TILES && `: ${MOST_TILES} of ${page.total}`}
        </Caption>
      </Group>
      <div className={classes.tiles}>
        {page.runs.map((run) => (
          <Tile key={run.id} run={run} />
        ))}
      </div>
    </Stack>
  );
}
