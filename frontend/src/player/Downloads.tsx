import { ActionIcon, Menu } from "@mantine/core";
import { IconBrain, IconCode, IconDownload, IconMovie } from "@tabler/icons-react";
import { useVideo } from "../api/results";
import type { Frame, Run } from "../api/types";
import { urls } from "../api/urls";
import { download } from "../ui/download";
import { openTakeHome } from "./TakeHome";
import type { PlayChoice } from "./usePlayChoice";

interface Props {
  run: Run;
  choice: PlayChoice;
  frame: Frame | undefined;
}

export function Downloads({ run, choice, frame }: Props) {
  const video = useVideo(run.id);
  const snapshot = choice.stored;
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
