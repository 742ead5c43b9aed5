import { Button, Group, Skeleton, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconArrowRight } from "@tabler/icons-react";
import { Link } from "react-router";
import { useRuns } from "../api/runs";
import { BrokenSources } from "../catalog/BrokenSources";
import { Lessons } from "../experiments/Lessons";
import { ImportButton } from "../runs/ImportButton";
import { OwnerOnly, WatchingOnly } from "../session/OwnerOnly";
import { LoadFailure } from "../ui/Blank";
import { Caption } from "../ui/Panel";
import classes from "./home.module.css";
import { LiveTiles } from "./LiveTiles";
import { RunList } from "./RunList";
import { Showcase } from "./Showcase";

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
        <ImportButton />
        <Text size="sm" c="dimmed">
          Any environment, any algorithm that fits it, every parameter.
        </Text>
      </Group>
      <Lessons />
    </Stack>
  );
}

export function HomePage() {
  useDocumentTitle("Gymdeck");
  const anyRun = useRuns({ limit: 1 });
  if (!anyRun.data) {
    return anyRun.error ? <LoadFailure query={anyRun} /> : <Skeleton h={320} radius="lg" />;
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
            <Lessons compact />
          </OwnerOnly>
          <RunList />
        </>
      )}
    </Stack>
  );
}
