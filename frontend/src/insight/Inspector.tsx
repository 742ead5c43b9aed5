import { Group, Stack, Text, Title } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import type { Run } from "../api/types";
import { urls } from "../api/urls";
import { usePlayChoice } from "../player/usePlayChoice";
import { measure } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Actions, Edges } from "./Actions";
import classes from "./insight.module.css";
import { Lines } from "./Lines";
import { returnsThatFollowed } from "./returns";
import { Still, usePainting } from "./Still";
import { Subject } from "./Subject";
import { Transport } from "./Transport";
import { type Episode, type Shot, useEpisode } from "./useEpisode";
import { type Playhead, usePlayhead } from "./usePlayhead";

const [ACCENT, AMBER, INK] = ["var(--deck-accent)", "var(--deck-evaluation)", "var(--deck-muted)"];
const SCORES = { value: "Action values", probability: "Probabilities", score: "Scores" };

interface Moment {
  episode: Episode;
  playhead: Playhead;
}

function Part({ title, note, children }: { title: string; note?: ReactNode; children: ReactNode }) {
  return (
    <Panel className={classes.part} role="region" aria-label={title} tabIndex={0}>
      <Group justify="space-between" mb={8} gap={4}>
        <Title order={3}>{title}</Title>
        <Text size="xs" c="dimmed">
          {note}
        </Text>
      </Group>
      {children}
    </Panel>
  );
}

function Trace(props: Moment & { name: string; color: string; of: number | "reward" }) {
  const { episode, playhead, name, color, of } = props;
  const lines = useMemo(() => {
    const read = (shot: Shot) =>
      of === "reward" ? (shot.step ? shot.reward : null) : shot.observation[of];
    return [{ values: episode.shots.map((shot) => read(shot) ?? null), color }];
  }, [episode.shots, of, color]);
  return (
    <div className={classes.row}>
      <span title={name}>{name}</span>
      <Lines lines={lines} playhead={playhead} height={22} />
      <b>{measure(lines[0]?.values[playhead.index])}</b>
    </div>
  );
}

function pixelForPixel(canvas: HTMLCanvasElement, picture: ImageBitmap) {
  Object.assign(canvas, { width: picture.width, height: picture.height });
  canvas.getContext("2d")?.drawImage(picture, 0, 0);
}

function Pixels({ picture }: { picture: Blob }) {
  const canvas = usePainting(picture, pixelForPixel);
  return (
    <canvas ref={canvas} className={classes.pixels} role="img" aria-label="The network's input" />
  );
}

function Expectation({ run, episode: { shots, scene, ending }, playhead }: Moment & { run: Run }) {
  const gamma = scene?.gamma ?? 1;
  const lines = useMemo(
    () => [
      { values: ending ? returnsThatFollowed(shots, gamma) : [], color: AMBER },
      // Nothing follows a terminal state, whatever a network makes of it.
      {
        values: shots.map(({ value, ended }) => (ended === "terminated" ? null : value)),
        color: ACCENT,
      },
    ],
    [shots, ending, gamma],
  );
  const [followed, predicted] = lines.map(({ values }) => values[playhead.index]);
  const predicts = shots[0]?.value != null;
  const remarks = [
    gamma < 1 && `Both count a reward ${gamma} times as much for each step that it lies ahead.`,
    !predicts && "This snapshot makes no prediction of the return.",
    predicts &&
      ending &&
      ending.ended !== "terminated" &&
      "The episode was cut off, while the prediction looks past its end.",
    run.spec.algorithm === "sac" && "SAC also counts a bonus for randomness.",
    predicts &&
      run.spec.wrappers.some(({ name }) => name === "reward_shaping") &&
      "The prediction is of the shaped rewards.",
  ];
  const note = (
    <>
      {predicts && (
        <span className={classes.key} style={{ borderColor: ACCENT }}>
          Predicted <b>{measure(predicted)}</b>
        </span>
      )}
      <span className={classes.key} style={{ borderColor: AMBER }}>
        Followed <b>{measure(followed)}</b>
      </span>
    </>
  );
  return (
    <Part title="What it expects" note={note}>
      <Lines lines={lines} playhead={playhead} height={132} scale />
      <Text size="xs" c="dimmed" mt={10}>
        {remarks.filter(Boolean).join(" ")}
      </Text>
    </Part>
  );
}

/** An episode to scrub through, beside what the policy saw, chose and expected. */
export function Inspector({ run }: { run: Run }) {
  const { stored, seed } = usePlayChoice(run);
  const episode = useEpisode(urls.episode(run.id, stored, seed));
  const playhead = usePlayhead([episode]);
  const { scene } = episode;
  const shot = episode.shots[playhead.index];
  const moment = { episode, playhead };
  return (
    <Stack gap={14}>
      <Subject run={run} />
      <div className={classes.split}>
        <Panel className={classes.theatre} role="region" aria-label="Episode">
          <Still episode={episode} index={playhead.index} />
          <Transport playhead={playhead} />
        </Panel>
        {scene && shot && (
          <div className={classes.parts}>
            <Part
              title="What it sees"
              note={shot.seen && "The network's input, oldest frame first"}
            >
              {shot.seen && <Pixels picture={shot.seen} />}
              {scene.observation_names.map((name, place) => (
                <Trace key={place} {...moment} name={name} of={place} color={ACCENT} />
              ))}
            </Part>
            <Part title="What it does" note={shot.scores && SCORES[shot.score_kind]}>
              <Actions scene={scene} step={shot} />
              <Edges names={scene.action_names} edges={shot.edges} />
            </Part>
            <Part
              title="What it gets"
              note={
                <>
                  Return so far <b>{measure(shot.total_reward)}</b>
                </>
              }
            >
              <Trace {...moment} name="reward" of="reward" color={INK} />
            </Part>
            <Expectation run={run} {...moment} />
          </div>
        )}
      </div>
    </Stack>
  );
}
