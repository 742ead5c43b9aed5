import { useWindowEvent } from "@mantine/hooks";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Episode } from "./useEpisode";
import { useKeys } from "./useKeys";

/** Takes an episode's steps with the keys that are held. With `assisted`, the agent takes the rest. */
export function useWheel(episode: Episode, assisted: boolean, speed: number) {
  const { scene, ending, error } = episode;
  const [held, setHeld] = useState<string[]>([]);
  const [started, setStarted] = useState(false);
  const steppedAt = useRef(0);
  const over = Boolean(ending ?? error);
  const byTurns = Boolean(scene?.turn_based) && !assisted;
  const period = 1000 / ((scene?.steps_per_second ?? 1) * speed);

  function step(keys: string[]) {
    steppedAt.current = performance.now();
    episode.advance(keys.length || !assisted ? keys : null);
  }
  // A press takes its step at once, and the clock counts on from there.
  function press(code: string) {
    if (over) return;
    const keys = [...held.filter((each) => each !== code), code];
    setHeld(keys);
    setStarted(true);
    step(keys);
  }
  const release = (code: string) => setHeld((keys) => keys.filter((each) => each !== code));
  function restart() {
    setStarted(false);
    episode.restart();
  }
  const toggle = () => (over ? restart() : setStarted(!started));

  const tick = useEffectEvent(() => step(scene?.turn_based ? [] : held));
  useEffect(() => {
    if (!started || over || byTurns) return;
    let timer: number;
    function wait() {
      if (performance.now() - steppedAt.current >= period - 1) tick();
      timer = window.setTimeout(wait, steppedAt.current + period - performance.now());
    }
    wait();
    return () => clearTimeout(timer);
  }, [started, over, byTurns, period]);

  useKeys([...(scene?.keys.map(({ code }) => code) ?? []), "Space", "KeyR"], (code, { repeat }) => {
    if (repeat) return;
    if (code === "KeyR") restart();
    else if (code === "Space") toggle();
    else press(code);
  });
  useWindowEvent("keyup", ({ code }) => release(code));
  useWindowEvent("blur", () => {
    setHeld([]);
    setStarted(false);
  });
  return { held, press, release, started, toggle, restart, byTurns };
}
