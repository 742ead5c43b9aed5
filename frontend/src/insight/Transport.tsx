import { ActionIcon, Group, Loader, NativeSelect, Text } from "@mantine/core";
import {
  IconChevronLeft,
  IconChevronRight,
  IconPlayerPauseFilled,
  IconPlayerPlayFilled,
} from "@tabler/icons-react";
import type { CSSProperties } from "react";
import { SPEEDS } from "../player/Controls";
import { count } from "../ui/format";
import classes from "./insight.module.css";
import type { Playhead } from "./usePlayhead";

export function Transport({ playhead }: { playhead: Playhead }) {
  const { index, last, seek, playing, setPlaying, speed, setSpeed, recording } = playhead;
  const quiet = { size: 30, variant: "subtle", color: "gray" };
  return (
    <Group px="sm" py={10} gap={4}>
      <ActionIcon
        size={30}
        variant="light"
        aria-label={playing ? "Pause" : "Play"}
        onClick={() => setPlaying(!playing)}
      >
        {playing ? <IconPlayerPauseFilled size={15} /> : <IconPlayerPlayFilled size={15} />}
      </ActionIcon>
      <ActionIcon {...quiet} aria-label="Step back" title="←" onClick={() => seek(index - 1)}>
        <IconChevronLeft size={18} />
      </ActionIcon>
      <ActionIcon {...quiet} aria-label="Step forward" title="→" onClick={() => seek(index + 1)}>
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
      {recording && <Loader size={12} color="gray" mr={6} aria-label="Recording" />}
      <NativeSelect
        size="xs"
        aria-label="Speed"
        data={SPEEDS}
        value={speed}
        onChange={(event) => setSpeed(Number(event.target.value))}
      />
    </Group>
  );
}
