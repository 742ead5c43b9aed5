import { ActionIcon, Group, Menu, NativeSelect, Text, Tooltip } from "@mantine/core";
import { useDebouncedCallback, useDidUpdate } from "@mantine/hooks";
import {
  IconBrain,
  IconCode,
  IconDownload,
  IconMovie,
  IconPlayerPauseFilled,
  IconPlayerPlayFilled,
} from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { useVideo } from "../api/results";
import type { Frame, Run } from "../api/types";
import { urls } from "../api/urls";
import { download } from "../ui/download";
import { notations } from "../ui/notations";
import { ValueInput } from "../ui/ValueInput";
import { openTakeHome } from "./TakeHome";
import { isSeed, type PlayChoice } from "./usePlayChoice";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8].map((speed) => ({
  value: String(speed),
  label: `${speed}×`,
}));

interface Source {
  run: Run;
  choice: PlayChoice;
  frame: Frame | undefined;
}

interface Props extends Source {
  paused: boolean;
  setPaused: (paused: boolean) => void;
  speed: number;
  setSpeed: (speed: number) => void;
  children: ReactNode;
}

function Downloads({ run, choice, frame }: Source) {
  const video = useVideo(run.id);
  // The live policy is not stored; the latest snapshot is the nearest that is.
  const snapshot = choice.snapshot === "live" ? "latest" : (choice.snapshot ?? "latest");
  const seed = choice.seed ?? frame?.seed;
  const saveVideo = () =>
    video.mutate(
      { snapshot, seed },
      { onSuccess: (file) => download(file, `${run.name} ${snapshot}.mp4`) },
    );
  return (
    <Menu position="top-end">
      <Menu.Target>
        <ActionIcon
          variant="default"
          size={30}
          aria-label="Download"
          loading={video.isPending}
          disabled={!choice.available.latest}
        >
          <IconDownload size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item
          leftSection={<IconMovie size={16} />}
          disabled={frame?.image === false}
          onClick={saveVideo}
        >
          Video of one episode (MP4)
        </Menu.Item>
        <Menu.Item
          leftSection={<IconBrain size={16} />}
          component="a"
          href={urls.snapshot(run.id, snapshot)}
          download
        >
          Policy (safetensors)
        </Menu.Item>
        <Menu.Item leftSection={<IconCode size={16} />} onClick={() => openTakeHome(run, snapshot)}>
          Use it in Python, or as ONNX
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

export function SeedInput({ choice, playing }: { choice: PlayChoice; playing?: number }) {
  const [value, setValue] = useState<unknown>(choice.seed);
  // The tools below the player have a field for the same seed.
  useDidUpdate(() => setValue(choice.seed), [choice.seed]);
  const apply = useDebouncedCallback(choice.setSeed, 350);
  const invalid = value !== undefined && !isSeed(value);
  return (
    <Tooltip label="A seed is a whole number from 0 to 4,294,967,295." opened={invalid}>
      <ValueInput
        size="xs"
        w={100}
        aria-label="Seed"
        leftSection={
          <Text fz={12} c="dimmed">
            Seed
          </Text>
        }
        leftSectionWidth={44}
        leftSectionPointerEvents="none"
        placeholder={playing?.toString()}
        notation={{ read: notations.number.read, write: String }}
        value={value}
        error={invalid}
        onChange={(next) => {
          setValue(next);
          if (next === undefined || isSeed(next)) apply(next);
        }}
      />
    </Tooltip>
  );
}

export function Controls({ paused, setPaused, speed, setSpeed, children, ...source }: Props) {
  return (
    <Group px="sm" py={10} gap={6}>
      <ActionIcon
        size={30}
        variant="light"
        aria-label={paused ? "Play" : "Pause"}
        disabled={!source.frame}
        onClick={() => setPaused(!paused)}
      >
        {paused ? <IconPlayerPlayFilled size={15} /> : <IconPlayerPauseFilled size={15} />}
      </ActionIcon>
      <NativeSelect
        size="xs"
        aria-label="Playback speed"
        data={SPEEDS}
        value={speed}
        onChange={(event) => setSpeed(Number(event.target.value))}
      />
      <SeedInput choice={source.choice} playing={source.frame?.seed} />
      <Downloads {...source} />
      {children}
    </Group>
  );
}
