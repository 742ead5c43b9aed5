import { useDidUpdate, useDocumentVisibility } from "@mantine/hooks";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useHealth } from "../api/session";
import { openSocket } from "../api/socket";
import type { Frame, PlayerCommand, PlayerError, PlayerEvent } from "../api/types";
import { draw } from "./draw";

export const TRACE_STEPS = 120;

interface Playback {
  /** The newest frames, oldest first. */
  frames: Frame[];
  /** The last frame of the last episode that was seen to end. */
  ending?: Frame;
  error?: PlayerError;
}

function advance({ frames, ending }: Playback, frame: Frame): Playback {
  return {
    frames: [...frames.slice(1 - TRACE_STEPS), frame],
    ending: frame.ended ? frame : ending,
  };
}

/** Plays the stream at `url` onto a canvas while the tab is visible. */
export function usePlayer(url: string | undefined, { paused = false, speed = 1 } = {}) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const send = useRef<(command: PlayerCommand) => void>(null);
  const [playback, setPlayback] = useState<Playback>({ frames: [] });
  const [attempt, setAttempt] = useState(0);
  const visible = useDocumentVisibility() === "visible";

  // Any control leaves the shared live stream, so none is sent until one is needed.
  const restoreControls = useEffectEvent(() => {
    if (paused || speed !== 1) send.current?.({ type: "control", paused, speed });
  });

  useEffect(() => {
    if (!url || !visible) return;
    const socket = openSocket(url);
    let closed = false;
    let announced: Frame;
    const command = (message: PlayerCommand) => socket.send(JSON.stringify(message));
    function show(frame: Frame) {
      setPlayback((before) => advance(before, frame));
      command({ type: "shown" });
    }
    send.current = command;
    setPlayback(({ frames }) => ({ frames: frames.slice(-1) }));
    socket.onopen = () => restoreControls();
    socket.onmessage = async ({ data }: MessageEvent<string | Blob>) => {
      if (typeof data !== "string") {
        const frame = announced;
        const picture = await createImageBitmap(data);
        if (!closed) {
          if (canvas.current) draw(canvas.current, picture);
          show(frame);
        }
        return picture.close();
      }
      const event: PlayerEvent = JSON.parse(data);
      if (event.type === "error") {
        setPlayback({ frames: [], error: event });
        socket.close();
      } else if (event.image) announced = event;
      else show(event);
    };
    return () => {
      closed = true;
      send.current = null;
      socket.close();
    };
  }, [url, visible, attempt]);

  useDidUpdate(() => {
    send.current?.({ type: "control", paused, speed });
  }, [paused, speed]);

  const retry = () => setAttempt((before) => before + 1);
  // A player that failed for want of a worker can go on once one is back.
  const health = useHealth();
  const workers = health.isError ? 0 : health.data?.workers;
  useDidUpdate(() => {
    if (workers && playback.error) retry();
  }, [workers]);

  return { canvas, ...playback, retry };
}

export type PlayerState = ReturnType<typeof usePlayer>;
