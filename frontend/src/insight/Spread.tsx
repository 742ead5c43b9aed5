import { Text } from "@mantine/core";
import type { Evaluation } from "../api/types";
import { counted, measure } from "../ui/format";
import classes from "./Spread.module.css";

export interface Trial {
  label: string;
  stressed: boolean;
  result: Evaluation;
  /** Plays one of its episodes. */
  play: (episode: number) => void;
}

const MOST_DOTS = 300;

/** A dot for each episode's return, and a row for each set of conditions. */
export function Spread({ trials }: { trials: Trial[] }) {
  const all = trials.flatMap(({ result }) => [
    Math.min(...result.returns),
    Math.max(...result.returns),
  ]);
  const [low, high] = [Math.min(...all), Math.max(...all)];
  const left = (value: number) => `${high > low ? (100 * (value - low)) / (high - low) : 50}%`;
  return (
    <div role="status" aria-label="Spread of returns">
      {trials.map(({ label, stressed, result: { mean, std, returns, snapshot }, play }, row) => (
        <div key={row} className={classes.trial} data-stressed={stressed || undefined}>
          <div>
            <Text size="sm" fw={550} lineClamp={2} title={label}>
              {label}
            </Text>
            <Text size="xs" c="dimmed">
              Mean <b>{measure(mean)}</b>, deviation {measure(std)} · #{snapshot},{" "}
              {counted(returns.length, "episode")}
            </Text>
          </div>
          <div className={classes.dots}>
            <hr style={{ left: left(mean) }} />
            {returns.slice(0, MOST_DOTS).map((value, episode) => (
              <button
                key={episode}
                type="button"
                title={`Play this episode, which returned ${measure(value)}`}
                // Multiples of the golden ratio spread equal returns evenly.
                style={{ left: left(value), top: `${14 + 72 * ((episode * 0.618) % 1)}%` }}
                onClick={() => play(episode)}
              />
            ))}
          </div>
        </div>
      ))}
      <div className={classes.ends}>
        <span>{measure(low)}</span>
        <span>A dot plays its episode. The line is the mean.</span>
        <span>{measure(high)}</span>
      </div>
    </div>
  );
}
