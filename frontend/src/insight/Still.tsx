import { useElementSize } from "@mantine/hooks";
import { type ReactNode, useEffect, useRef } from "react";
import type { Frame } from "../api/types";
import { draw } from "../player/draw";
import { Screen } from "../player/Screen";
import { TRACE_STEPS } from "../player/usePlayer";
import classes from "./insight.module.css";
import type { Episode, Shot } from "./useEpisode";

const asFrame = (shot: Shot): Frame => ({
  ...shot,
  type: "frame",
  image: Boolean(shot.picture),
  action: shot.taken,
  policy_step: 0,
  seed: 0,
});

/** Keeps a canvas showing `picture`. One that is overtaken while another decodes is skipped. */
export function usePainting(picture: Blob | undefined, paint: typeof draw, width = 0) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted || !picture) return;
      const bitmap = await createImageBitmap(picture);
      if (canvas.current) paint(canvas.current, bitmap);
      bitmap.close();
    });
    return () => void (wanted = false);
  }, [picture, paint, width]);
  return canvas;
}

interface Props {
  episode: Episode;
  index: number;
  idle?: string;
  children?: ReactNode;
}

/** One step of an episode, or its last if it is shorter. */
export function Still({ episode: { shots, error, restart }, index, idle, children }: Props) {
  const place = Math.min(index, shots.length - 1);
  const picture = error ? undefined : shots[place]?.picture;
  const { ref, width } = useElementSize();
  const canvas = usePainting(picture, draw, width);
  const first = picture ? place : Math.max(0, place - TRACE_STEPS);
  const frames = error ? [] : shots.slice(first, place + 1).map(asFrame);
  return (
    <div ref={ref} className={classes.still}>
      <Screen player={{ canvas, frames, error, retry: restart }} idle={idle}>
        {children}
      </Screen>
    </div>
  );
}
