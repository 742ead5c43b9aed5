import { count, measure } from "../ui/format";
import classes from "./insight.module.css";
import type { Episode } from "./useEpisode";

/** The return up to a step, and where the episode ended if it has. */
export function Score({
  episode,
  index,
  label,
}: {
  episode: Episode;
  index: number;
  label: string;
}) {
  const shot = episode.shots[index] ?? episode.shots.at(-1);
  return (
    <div className={classes.score}>
      <span>{shot?.ended ? `Ended at step ${count(shot.step)}` : "Return"}</span>
      <b role="status" aria-live="off" aria-label={label}>
        {measure(shot?.total_reward)}
      </b>
    </div>
  );
}
