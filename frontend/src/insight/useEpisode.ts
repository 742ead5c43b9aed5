import { useEffect, useRef, useState } from "react";
import type { PlayerError, Scene, Step } from "../api/types";

export interface Shot extends Step {
  picture?: Blob;
  /** The frames as a network for pixels gets them. */
  seen?: Blob;
}

interface Progress {
  url?: string;
  scene?: Scene;
  shots: Shot[];
  error?: PlayerError;
}

const BATCH = 32;
const MOST_UNANSWERED = 3;
const NEWLINE = 10;
const LOST: PlayerError = { type: "error", message: "The connection was lost.", traceback: null };

function unpack(data: ArrayBuffer): Scene | Shot | PlayerError {
  const bytes = new Uint8Array(data);
  const end = bytes.indexOf(NEWLINE);
  const message = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  if (message.type !== "step") return message;
  const middle = end + 1 + message.picture_bytes;
  const blob = (part: Uint8Array<ArrayBuffer>) => (part.length ? new Blob([part]) : undefined);
  return {
    ...message,
    picture: blob(bytes.subarray(end + 1, middle)),
    seen: blob(bytes.subarray(middle)),
  };
}

/** One episode. The agent plays it whole at once, unless it is taken `byHand`, step by step. */
export function useEpisode(url: string | undefined, { byHand = false } = {}) {
  const [progress, setProgress] = useState<Progress>({ shots: [] });
  const [attempt, setAttempt] = useState(0);
  const send = useRef<(keys: string[] | null) => void>(null);

  useEffect(() => {
    if (!url) return;
    const socket = Object.assign(new WebSocket(url), { binaryType: "arraybuffer" });
    const received: Progress = { url, shots: [] };
    let asked = 0;
    let timer: number | undefined;
    function publish() {
      clearTimeout(timer);
      timer = undefined;
      setProgress({ ...received, shots: [...received.shots] });
    }
    function ask(steps: number, keys: string[] | null) {
      if (socket.readyState !== WebSocket.OPEN) return;
      asked += steps;
      socket.send(JSON.stringify({ type: "advance", steps, keys }));
    }
    send.current = (keys) => {
      if (asked + 1 - received.shots.length < MOST_UNANSWERED) ask(1, keys);
    };
    socket.onmessage = ({ data }) => {
      const message = unpack(data);
      if (message.type === "scene") return void (received.scene = message);
      if (message.type === "error") received.error = message;
      else received.shots.push(message);
      if (!byHand && asked - received.shots.length < BATCH) ask(BATCH, null);
      if (byHand || received.shots.length === 1) publish();
      else timer ??= window.setTimeout(publish, 120);
    };
    socket.onclose = () => {
      if (!received.shots.at(-1)?.ended) received.error ??= LOST;
      publish();
    };
    return () => {
      clearTimeout(timer);
      socket.onmessage = socket.onclose = null;
      socket.close();
    };
  }, [url, byHand, attempt]);

  // The last episode stays on screen until the next one's first step is there.
  const shown: Progress = url ? progress : { shots: [] };
  const last = shown.shots.at(-1);
  return {
    ...shown,
    /** The last step, once there is one. */
    ending: last?.ended ? last : undefined,
    advance: (keys: string[] | null) => send.current?.(keys),
    restart: () => setAttempt((before) => before + 1),
  };
}

export type Episode = ReturnType<typeof useEpisode>;
