import { Button, Group, SegmentedControl, Stack, Text, Title } from "@mantine/core";
import { useState } from "react";
import type { Run } from "../api/types";
import { urls } from "../api/urls";
import { SpeedSelect } from "../player/Playback";
import { usePlayChoice } from "../player/usePlayChoice";
import { count, measure } from "../ui/format";
import { Panel } from "../ui/Panel";
import { useUrlState } from "../ui/useUrlState";
import own from "./Drive.module.css";
import classes from "./insight.module.css";
import { Score } from "./Score";
import { Still } from "./Still";
import { Subject } from "./Subject";
import { type Episode, useEpisode } from "./useEpisode";
import { useWheel } from "./useWheel";

const ARROWS: Record<string, string> = {
  ArrowLeft: "←",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowRight: "→",
};
const MODES = [
  { value: "alone", label: "Play alone" },
  { value: "nudge", label: "Override the agent" },
];

function verdict(yours: number, agent: Episode) {
  const theirs = agent.ending?.total_reward;
  if (theirs === undefined) return `You scored ${measure(yours)}`;
  const word = yours > theirs ? "You win" : yours < theirs ? "The agent wins" : "A draw";
  return `${word}: ${measure(yours)} for you, ${measure(theirs)} for the agent`;
}

function Game({
  run,
  url,
  assisted,
  speed,
}: {
  run: Run;
  url: string;
  assisted: boolean;
  speed: number;
}) {
  const yours = useEpisode(url, { byHand: true });
  const agent = useEpisode(url);
  const { held, press, release, started, toggle, restart, byTurns } = useWheel(
    yours,
    assisted,
    speed,
  );
  const { scene, ending, shots } = yours;
  const index = shots.length - 1;
  const invitation = assisted
    ? "Press space, then hold a key to interfere"
    : "Press a key to begin";
  const banner = ending
    ? verdict(ending.total_reward, agent)
    : !started && scene && (index ? "Paused" : invitation);
  return (
    <div className={classes.race}>
      <Panel
        className={classes.lane}
        role="region"
        aria-label="You"
        data-steering={(held.length > 0 && !ending) || undefined}
      >
        <Group h={50} px="md" wrap="nowrap">
          <Title order={3}>{assisted ? "The agent and you" : "You"}</Title>
          <Text size="xs" c="dimmed" role="timer" aria-label="Your step">
            Step {count(Math.max(index, 0))}
          </Text>
          <Score episode={yours} index={index} label="Your return" />
        </Group>
        <Still episode={yours} index={index}>
          {banner && <div className={own.banner}>{banner}</div>}
        </Still>
      </Panel>
      <Panel className={classes.lane} role="region" aria-label="The agent alone" data-rival>
        <Group h={50} px="md" wrap="nowrap">
          <Title order={3}>The agent alone</Title>
          <Score episode={agent} index={ending ? Infinity : index} label="The agent's return" />
        </Group>
        <Still episode={agent} index={Math.max(index, 0)} />
      </Panel>
      <Panel className={own.keys} tabIndex={0} role="group" aria-label={`Keys for ${run.spec.env}`}>
        {scene?.keys.map(({ code, does }) => (
          <button
            key={code}
            type="button"
            tabIndex={-1}
            aria-pressed={held.includes(code)}
            onPointerDown={() => press(code)}
            onPointerUp={() => release(code)}
            onPointerLeave={() => release(code)}
            onContextMenu={(event) => event.preventDefault()}
          >
            <kbd>{ARROWS[code] ?? code.at(-1)}</kbd>
            {does}
          </button>
        ))}
        {scene?.keys.length === 0 && (
          <Text size="sm" c="dimmed">
            These actions have no keys.
          </Text>
        )}
        <Group gap="xs" ml="auto">
          {!byTurns && !ending && (
            <Button variant="default" size="xs" onClick={toggle}>
              {started ? "Pause" : "Start"} (space)
            </Button>
          )}
          <Button variant={ending ? "filled" : "default"} size="xs" onClick={restart}>
            Again (R)
          </Button>
        </Group>
      </Panel>
    </div>
  );
}

/** The agent's episode, played by hand. */
export function Drive({ run }: { run: Run }) {
  const [query, change] = useUrlState();
  const mode = query.get("mode") === "nudge" ? "nudge" : "alone";
  // Nobody balances a pole at its real speed.
  const [speed, setSpeed] = useState(run.spec.env.startsWith("CartPole") ? 0.25 : 0.5);
  const { stored, seed } = usePlayChoice(run);
  const url = urls.episode(run.id, stored, seed);
  return (
    <Stack gap={14}>
      <Subject run={run} />
      <Group gap="xs">
        <SegmentedControl
          size="xs"
          aria-label="Mode"
          data={MODES}
          value={mode}
          onChange={(next) => change({ mode: next })}
        />
        <SpeedSelect speed={speed} onChange={setSpeed} />
        <Text size="sm" c="dimmed" ml={4} visibleFrom="sm">
          {mode === "nudge"
            ? "The agent acts unless you hold a key. Push it off course, and see whether it recovers."
            : "You both begin from the same seed. Can you beat it?"}
        </Text>
      </Group>
      <Game key={url + mode} run={run} url={url} assisted={mode === "nudge"} speed={speed} />
    </Stack>
  );
}
