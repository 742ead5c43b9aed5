import { clamp } from "@mantine/hooks";
import { useEffect, useEffectEvent, useState } from "react";
import type { Episode } from "./useEpisode";
import { useKeys } from "./useKeys";

/** A position in recorded episodes, which play in step and wait for each other. */
export function usePlayhead(episodes: Episode[]) {
  const [wanted, setWanted] = useState(0);
  const [playing, setPlaying] = useState(true);
  const [speed, setSpeed] = useState(1);
  const lengths = (some: Episode[]) => some.map(({ shots }) => shots.length - 1);
  const open = episodes.filter(({ ending, error }) => !ending && !error);
  const last = Math.max(0, Math.min(Math.max(...lengths(episodes)), ...lengths(open)));
  const index = Math.min(Math.floor(wanted), last);
  const rate = (episodes[0]?.scene?.steps_per_second ?? 0) * speed;

  // After a rest of a second on the last frame, it begins again.
  const pass = useEffectEvent((seconds: number) =>
    setWanted((before) => {
      const next = before + seconds * rate;
      if (open.length) return Math.min(next, last);
      return next > last + Math.max(rate, 1) ? 0 : next;
    }),
  );
  useEffect(() => {
    if (!playing) return;
    let then = performance.now();
    const timer = setInterval(() => {
      const now = performance.now();
      pass(Math.min(now - then, 200) / 1000);
      then = now;
    }, 1000 / 30);
    return () => clearInterval(timer);
  }, [playing]);

  function seek(place: number) {
    setPlaying(false);
    setWanted(clamp(Math.round(place), 0, last));
  }
  /** From the newest position, which a quick series of key presses keeps ahead of the drawn one. */
  function skip(steps: number) {
    setPlaying(false);
    setWanted((before) => clamp(Math.min(Math.floor(before), last) + steps, 0, last));
  }
  useKeys(["ArrowLeft", "ArrowRight", "Space"], (code, event) => {
    if (code === "Space") setPlaying(!playing);
    else skip((code === "ArrowLeft" ? -1 : 1) * (event.shiftKey ? 10 : 1));
  });
  return {
    index,
    last,
    seek,
    skip,
    playing,
    setPlaying,
    speed,
    setSpeed,
    recording: open.length > 0,
  };
}

export type Playhead = ReturnType<typeof usePlayhead>;
