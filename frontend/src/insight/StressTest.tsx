import { Button, Group, Slider, Stack, Text, Title } from "@mantine/core";
import { clamp } from "@mantine/hooks";
import { useState } from "react";
import { useEvaluate } from "../api/results";
import { useWatchOnly } from "../api/session";
import type { EvaluationRequest, Run, Settings, Stress } from "../api/types";
import { urls } from "../api/urls";
import { Arguments } from "../launch/fields/Arguments";
import { usePlayChoice } from "../player/usePlayChoice";
import { Failure } from "../ui/Failure";
import { Form } from "../ui/Form";
import { setting } from "../ui/format";
import { Panel } from "../ui/Panel";
import { useUrlState } from "../ui/useUrlState";
import { ValueInput } from "../ui/ValueInput";
import classes from "./insight.module.css";
import { Score } from "./Score";
import { Spread, type Trial } from "./Spread";
import { Still } from "./Still";
import { Subject } from "./Subject";
import { Transport } from "./Transport";
import { useEpisode } from "./useEpisode";
import { usePlayhead } from "./usePlayhead";

const CALM = { env_kwargs: {}, observation_noise: 0, action_noise: 0 };
const IDEAS: Record<string, Record<string, Settings>> = {
  Pendulum: { "Heavier gravity": { g: 15 }, "The moon": { g: 1.62 } },
  LunarLander: {
    Wind: { enable_wind: true, wind_power: 15 },
    "Heavier gravity": { gravity: -11.9 },
  },
  FrozenLake: { "Firm ice": { is_slippery: false }, "Slippery ice": { is_slippery: true } },
  CliffWalking: { "Slippery ground": { is_slippery: true } },
  Taxi: { Rain: { is_rainy: true } },
  BipedalWalker: { Obstacles: { hardcore: true } },
  CarRacing: { "Random colours": { domain_randomize: true } },
};

function describe({ env_kwargs = {}, observation_noise, action_noise }: Stress) {
  const parts = [
    ...Object.entries(env_kwargs).map(([name, value]) => `${name} = ${setting(value)}`),
    observation_noise && `observation noise ${observation_noise}`,
    action_noise && `action noise ${action_noise}`,
  ];
  return parts.filter(Boolean).join(", ");
}

function Noise(props: {
  label: string;
  hint: string;
  value: number;
  onChange: (value: number) => void;
}) {
  const { label, hint, value, onChange } = props;
  return (
    <div>
      <Group justify="space-between">
        <Text size="sm" fw={550}>
          {label}
        </Text>
        <Text size="sm" fw={600}>
          {value}
        </Text>
      </Group>
      <Text size="xs" c="dimmed" mb={6}>
        {hint}
      </Text>
      <Slider
        size="sm"
        thumbLabel={label}
        label={null}
        max={1}
        step={0.05}
        value={value}
        onChange={onChange}
      />
    </div>
  );
}

function Watch({ url, title }: { url: string; title: string }) {
  const episode = useEpisode(url);
  const playhead = usePlayhead([episode]);
  return (
    <Panel className={classes.lane} role="region" aria-label="Episode under stress">
      <Group h={50} px="md" wrap="nowrap">
        <Title order={3} lineClamp={1}>
          {title}
        </Title>
        <Score episode={episode} index={playhead.index} label="Return" />
      </Group>
      <Still episode={episode} index={playhead.index} />
      <Transport playhead={playhead} />
    </Panel>
  );
}

/** Plays and evaluates a snapshot in conditions that it has not trained in. */
export function StressTest({ run }: { run: Run }) {
  const { stored, seed = 0 } = usePlayChoice(run);
  const watcher = useWatchOnly();
  const evaluate = useEvaluate(run.id);
  // The address holds no arguments: a link must not run an environment's constructor with them.
  const [query, change] = useUrlState();
  const noise = (name: string) => clamp(Number(query.get(name)) || 0, 0, 1);
  const [kwargs, setKwargs] = useState<Settings>();
  const [episodes, setEpisodes] = useState<unknown>(30);
  const [trials, setTrials] = useState<(Trial & { basis: string })[]>([]);
  const stress = {
    env_kwargs: kwargs ?? {},
    observation_noise: noise("observation_noise"),
    action_noise: noise("action_noise"),
  };
  const [watched, setWatched] = useState<{ stress: Stress; of?: [snapshot: string, seed: number] }>(
    { stress },
  );
  const [snapshot, watchedSeed] = watched.of ?? [stored, seed];
  const ideas = Object.entries(IDEAS).find(([name]) => run.spec.env.startsWith(name))?.[1] ?? {};

  async function measureUnder(conditions: Stress, basis: string) {
    const which = /^\d/.test(stored) ? Number(stored) : stored;
    const result = await evaluate.mutateAsync({
      ...conditions,
      snapshot: which,
      episodes,
      seed,
    } as EvaluationRequest);
    const play = (episode: number) =>
      setWatched({ stress: conditions, of: [String(result.snapshot), seed + episode] });
    const label = describe(conditions);
    setTrials((before) => [
      ...before,
      { label: label || "As trained", stressed: Boolean(label), result, play, basis },
    ]);
  }
  async function test() {
    const basis = [stored, seed, episodes].join();
    if (!trials.some((trial) => trial.basis === basis)) await measureUnder(CALM, basis);
    if (describe(stress)) await measureUnder(stress, basis);
  }
  function submit() {
    setWatched({ stress });
    // The mutation keeps its error, which is shown below.
    if (!watcher) test().catch(() => undefined);
  }

  return (
    <Stack gap={14}>
      <Subject run={run} />
      <div className={classes.split}>
        <Panel p="md">
          <Form onSubmit={submit}>
            <Title order={3}>Change its world</Title>
            <Noise
              label="Observation noise"
              hint="1 is as much as each number varies in random play."
              value={stress.observation_noise}
              onChange={(value) => change({ observation_noise: String(value) })}
            />
            <Noise
              label="Action noise"
              hint="The chance of a random choice, or a spread where 1 is half the range."
              value={stress.action_noise}
              onChange={(value) => change({ action_noise: String(value) })}
            />
            {!watcher && (
              <div>
                <Arguments
                  label="Environment arguments"
                  description="Such as gravity or wind."
                  value={kwargs}
                  preset={{}}
                  onChange={setKwargs}
                />
                <Group gap={6}>
                  {Object.entries(ideas).map(([name, values]) => (
                    <Button
                      key={name}
                      size="compact-xs"
                      variant="light"
                      radius="xl"
                      onClick={() => setKwargs({ ...kwargs, ...values })}
                    >
                      {name}
                    </Button>
                  ))}
                </Group>
              </div>
            )}
            <Group align="end" gap="xs">
              {!watcher && (
                <ValueInput label="Episodes" w={100} value={episodes} onChange={setEpisodes} />
              )}
              <Button type="submit" flex={1} loading={evaluate.isPending}>
                {watcher ? "Play" : "Play and measure"}
              </Button>
            </Group>
            {evaluate.error && <Failure message={evaluate.error.message} />}
          </Form>
        </Panel>
        <Watch
          url={urls.episode(run.id, snapshot, watchedSeed, watched.stress)}
          title={`Seed ${watchedSeed}, ${describe(watched.stress) || "as trained"}`}
        />
      </div>
      {trials.length > 0 && (
        <Panel px="md" py="xs">
          <Spread trials={trials} />
        </Panel>
      )}
    </Stack>
  );
}
