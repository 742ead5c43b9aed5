/** The controls that every kind of playback has. */

import { ActionIcon, NativeSelect } from "@mantine/core";
import { IconPlayerPauseFilled, IconPlayerPlayFilled } from "@tabler/icons-react";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8].map((speed) => ({
  value: String(speed),
  label: `${speed}×`,
}));

export function PlayButton({
  playing,
  ...button
}: {
  playing: boolean;
  disabled?: boolean;
  onClick: () => void;
}) {
  return (
    <ActionIcon size={30} variant="light" aria-label={playing ? "Pause" : "Play"} {...button}>
      {playing ? <IconPlayerPauseFilled size={15} /> : <IconPlayerPlayFilled size={15} />}
    </ActionIcon>
  );
}

interface SpeedProps {
  label?: string;
  speed: number;
  onChange: (speed: number) => void;
}

export function SpeedSelect({ label = "Speed", speed, onChange }: SpeedProps) {
  return (
    <NativeSelect
      size="xs"
      aria-label={label}
      data={SPEEDS}
      value={speed}
      onChange={(event) => onChange(Number(event.target.value))}
    />
  );
}
