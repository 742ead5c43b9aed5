import { Group, SegmentedControl, Text, Title } from "@mantine/core";
import { useDidUpdate, useIntersection } from "@mantine/hooks";
import { useState } from "react";
import { isActive, type Run } from "../api/types";
import { urls } from "../api/urls";
import { count, measure } from "../ui/format";
import { Lamp } from "../ui/Lamp";
import { Panel } from "../ui/Panel";
import { Downloads } from "./Downloads";
import { PlayButton, SpeedSelect } from "./Playback";
import classes from "./player.module.css";
import { Screen } from "./Screen";
import { SeedInput } from "./SeedInput";
import { Timeline } from "./Timeline";
import { type PlayChoice, usePlayChoice } from "./usePlayChoice";
import { usePlayer } from "./usePlayer";

function PolicySwitch({ choice: { available, snapshot, setSnapshot } }: { choice: PlayChoice }) {
  const policies = [
    ...(available.live ? [{ value: "live", label: "Live" }] : []),
    { value: "best", label: "Best", disabled: !available.best },
    { value: "latest", label: "Latest", disabled: !available.latest },
    ...(snapshot && !(snapshot in available) ? [{ value: snapshot, label: `#${snapshot}` }] : []),
  ];
  return (
    <SegmentedControl
      size="xs"
      aria-label="Policy"
      data={policies}
      value={snapshot ?? ""}
      onChange={setSnapshot}
    />
  );
}

export function Player({ run }: { run: Run }) {
  const choice = usePlayChoice(run);
  const { snapshot, seed } = choice;
  const [paused, setPaused] = useState(false);
  const [speed, setSpeed] = useState(1);
  const url = snapshot && urls.player(run.id, snapshot, seed);
  // Scrolled away, it leaves the processor to the tools below.
  const { ref, entry } = useIntersection({ rootMargin: "-80px 0px 0px" });
  const player = usePlayer(entry?.isIntersecting === false ? undefined : url, { paused, speed });
  const frame = player.frames.at(-1);
  useDidUpdate(() => setPaused(false), [url]);
  const idle = isActive(run) ? "The video begins when training does." : "This run saved no policy.";

  return (
    <Panel className={classes.player} role="region" aria-label="Player">
      <div ref={ref} className={classes.extent} />
      <Group h={50} px="md" gap="xs" wrap="nowrap">
        {snapshot === "live" && <Lamp color="red" pulse />}
        <Title order={2} size="h3">
          Agent
        </Title>
        <Text size="xs" c="dimmed" flex={1} truncate>
          {frame && `after ${count(frame.policy_step)} steps`}
        </Text>
        <PolicySwitch choice={choice} />
      </Group>
      <Screen player={player} idle={url ? undefined : idle} />
      {frame?.why_no_image && <p className={classes.why}>{frame.why_no_image}</p>}
      <Timeline run={run} />
      <Group px="sm" py={10} gap={6}>
        <PlayButton playing={!paused} disabled={!frame} onClick={() => setPaused(!paused)} />
        <SpeedSelect label="Playback speed" speed={speed} onChange={setSpeed} />
        <SeedInput choice={choice} playing={frame?.seed} />
        <Downloads {...{ run, choice, frame }} />
        <div className={classes.readout}>
          <span>
            Step <b>{count(frame?.step ?? 0)}</b>
          </span>
          <span>
            Return <b>{measure(frame?.total_reward)}</b>
          </span>
          {player.ending && (
            <span title="The return of the last episode that was played to its end">
              Last <b>{measure(player.ending.total_reward)}</b>
            </span>
          )}
        </div>
      </Group>
    </Panel>
  );
}
