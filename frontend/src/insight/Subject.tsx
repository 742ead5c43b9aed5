import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Run } from "../api/types";
import { SeedInput } from "../player/SeedInput";
import { describeSnapshot, Timeline } from "../player/Timeline";
import { usePlayChoice } from "../player/usePlayChoice";
import { useTimeline } from "../player/useTimeline";
import { Caption, Panel } from "../ui/Panel";
import classes from "./insight.module.css";

/** Which snapshot a tool looks at. `children` stand in place of the seed. */
export function Subject({ run, children }: { run: Run; children?: ReactNode }) {
  const { current } = useTimeline(run);
  const choice = usePlayChoice(run);
  return (
    <Panel className={classes.subject}>
      <div>
        <Caption>{current ? `Snapshot #${current.id}` : "Latest snapshot"}</Caption>
        <Text size="sm" fw={550} w={210} truncate>
          {current ? describeSnapshot(current) : "Drag to go back in training"}
        </Text>
      </div>
      <Timeline run={run} />
      {children ?? <SeedInput choice={choice} playing={0} />}
    </Panel>
  );
}
