import { Button, Group, Stack, Text, Title } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { IconArrowRight } from "@tabler/icons-react";
import { Link } from "react-router";
import { useRuns } from "../api/runs";
import { BrokenSources } from "../catalog/BrokenSources";
import { loadPlotly } from "../charts/Plot";
import { Lessons } from "../experiments/Lessons";
import { ImportButton } from "../runs/ImportButton";
import { OwnerOnly, WatchingOnly } from "../session/OwnerOnly";
import { Awaited } from "../ui/Blank";
import { Caption } from "../ui/Panel";
import { usePageTitle } from "../ui/usePageTitle";
import classes from "./home.module.css";
import { LiveTiles } from "./LiveTiles";
import { RunList } from "./RunList";
import { Showcase } from "./Showcase";
import { useRunFilter } from "./useRunFilter";

function Welcome() {
  return (
    <Stack gap={32} className={classes.welcome}>
      <Stack gap={10}>
        <Title className={classes.headline}>Watch an agent learn.</Title>
        <Text size="lg" c="dimmed" maw={760}>
          Pick a task. Training starts at once, with the learning curve and live video side by side.
        </Text>
      </Stack>
      <Showcase />
      <Group gap="sm">
        <Button
          component={Link}
          to="/launch"
          variant="default"
          rightSection={<IconArrowRight size={16} />}
        >
          Set up your own run
        </Button>
        <Text size="sm" c="dimmed" flex="1 1 300px">
          Any environment, any algorithm that fits it, every parameter.
        </Text>
        <ImportButton />
      </Group>
      <Lessons detail="brief" />
    </Stack>
  );
}

export function HomePage() {
  usePageTitle("Runs");
  const anyRun = useRuns({ limit: 1 });
  useRuns(useRunFilter().request); // The table loads meanwhile.
  // The chart is needed a click from here, but must not hold up this page.
  useTimeout(() => void loadPlotly(), 700, { autoInvoke: true });
  if (!anyRun.data) {
    return <Awaited query={anyRun} h={320} />;
  }
  return (
    <Stack gap={28}>
      <BrokenSources />
      {anyRun.data.total === 0 ? (
        <OwnerOnly otherwise={<WatchingOnly />}>
          <Welcome />
        </OwnerOnly>
      ) : (
        <>
          <LiveTiles />
          <OwnerOnly>
            <Stack gap={8}>
              <Caption>Start with one click</Caption>
              <Showcase compact />
            </Stack>
            <Lessons detail="none" />
          </OwnerOnly>
          <RunList />
        </>
      )}
    </Stack>
  );
}
