import { ActionIcon, Group, Loader, Text } from "@mantine/core";
import { IconChevronLeft, IconChevronRight } from "@tabler/icons-react";
import type { CSSProperties } from "react";
import { PlayButton, SpeedSelect } from "../player/Playback";
import { count } from "../ui/format";
import classes from "./insight.module.css";
import type { Playhead } from "./usePlayhead";

export function Transport({ playhead }: { playhead: Playhead }) {
  const { index, last, seek, skip, playing, setPlaying, speed, setSpeed, recording } = playhead;
  const quiet = { size: 30, variant: "subtle", color: "gray" };
  return (
    <Group px="sm" py={10} gap={4}>
      <PlayButton playing={playing} onClick={() => setPlaying(!playing)} />
      <ActionIcon {...quiet} aria-label="Step back" title="←" onClick={() => skip(-1)}>
        <IconChevronLeft size={18} />
      </ActionIcon>
      <ActionIcon {...quiet} aria-label="Step forward" title="→" onClick={() => skip(1)}>
        <IconChevronRight size={18} />
      </ActionIcon>
      <input
        type="range"
        aria-label="Step of the episode"
        className={classes.scrubber}
        style={{ "--filled": `${(100 * index) / (last || 1)}%` } as CSSProperties}
        max={last}
        value={index}
        onChange={(event) => seek(event.target.valueAsNumber)}
      />
      <Text size="xs" c="dimmed" ta="right" miw={62} mr={6} role="timer" aria-label="Position">
        <b>{count(index)}</b> / {count(last)}
      </Text>
      {recording && (
        <Loader size={12} color="gray" mr={6} role="progressbar" aria-label="Recording" />
      )}
      <SpeedSelect speed={speed} onChange={setSpeed} />
    </Group>
  );
}
