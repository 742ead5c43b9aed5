/** Parallel coordinates: a line for each trial, through its parameters to its result. */

import { useElementSize } from "@mantine/hooks";
import { useNavigate } from "react-router";
import type { Sweep, Trial } from "../api/types";
import { isSpeed, judged, judgeLabel } from "../compare/judges";
import { measure, setting } from "../ui/format";
import classes from "./sweeps.module.css";

const [HEIGHT, TOP, BOTTOM, SIDE, LEAST_GAP] = [320, 40, 280, 68, 110];

interface Dimension {
  title: string;
  /** From 0 at the bottom to 1 at the top. */
  place: (trial: Trial) => number;
  ticks: [number, string][];
}

function dimensionsOf({ ranges, trials, judge }: Sweep): Dimension[] {
  const parameters = Object.entries(ranges).map(
    ([title, { low, high, log, values }]): Dimension => {
      if (values) {
        const names = values.map(setting);
        const at = (index: number) => index / (names.length - 1);
        return {
          title,
          place: (trial) => at(names.indexOf(setting(trial.params[title]))),
          ticks: names.map((name, index) => [at(index), name]),
        };
      }
      const [to, from] = log ? [Math.log, Math.exp] : [Number, Number];
      const [start, end] = [to(low ?? 0), to(high ?? 1)];
      return {
        title,
        place: (trial) => (to(trial.params[title] as number) - start) / (end - start),
        ticks: [0, 0.5, 1].map((at) => [at, measure(from(start + at * (end - start)))]),
      };
    },
  );
  const results = trials.flatMap(({ value }) => value ?? []);
  const span = [Math.min(...results), Math.max(...results)];
  const [worst = 0, best = 0] = isSpeed(judge) ? span.reverse() : span;
  const shares = !results.length ? [] : best === worst ? [1] : [0, 0.5, 1];
  const result: Dimension = {
    title: judgeLabel(judge) ?? "",
    place: ({ value }) =>
      value === null ? -0.09 : best === worst ? 1 : (value - worst) / (best - worst),
    ticks: [
      [-0.09, "none"],
      ...shares.map((at): [number, string] => [at, judged(worst + at * (best - worst), judge)]),
    ],
  };
  return [...parameters, result];
}

export function Coordinates({ sweep }: { sweep: Sweep }) {
  const { ref, width: room } = useElementSize();
  const navigate = useNavigate();
  const dimensions = dimensionsOf(sweep);
  const width = Math.max(room, 2 * SIDE + LEAST_GAP * (dimensions.length - 1));
  const x = (index: number) => SIDE + (index * (width - 2 * SIDE)) / (dimensions.length - 1);
  const y = (share: number) => BOTTOM - share * (BOTTOM - TOP);
  const merit = (trial: Trial) =>
    trial.number === sweep.winner?.trial ? 2 : (dimensions.at(-1)?.place(trial) ?? 0);
  const ended = sweep.trials.filter(({ state }) => state !== "running");
  return (
    <div ref={ref} className={classes.coordinates} tabIndex={0}>
      <svg width={width} height={HEIGHT} role="img" aria-label="Each trial's parameters and result">
        {ended
          .toSorted((one, other) => merit(one) - merit(other))
          .map((trial) => (
            <polyline
              key={trial.number}
              points={dimensions.map(({ place }, at) => `${x(at)},${y(place(trial))}`).join(" ")}
              data-kind={merit(trial) > 1 ? "winner" : trial.value === null ? "none" : "result"}
              strokeOpacity={0.25 + 0.6 * Math.max(0, merit(trial)) ** 2}
              onClick={() => trial.run && navigate(`/runs/${trial.run}`)}
            >
              <title>{`Trial ${trial.number}: ${trial.value === null ? trial.state : judged(trial.value, sweep.judge)}`}</title>
            </polyline>
          ))}
        {dimensions.map(({ title, ticks }, index) => (
          <g key={index} transform={`translate(${x(index)})`}>
            <line y1={TOP} y2={BOTTOM} />
            <text y={TOP - 20} textAnchor="middle" fontWeight={600}>
              {title}
            </text>
            {ticks.map(([share, label]) => (
              <text
                key={share}
                x={index ? 7 : -7}
                y={y(share) + 4}
                textAnchor={index ? "start" : "end"}
              >
                {label.length > 12 ? `${label.slice(0, 11)}…` : label}
              </text>
            ))}
          </g>
        ))}
      </svg>
    </div>
  );
}
