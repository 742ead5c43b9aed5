import { Text } from "@mantine/core";
import { clamp } from "@mantine/hooks";
import type { Edge, Scene, Step } from "../api/types";
import { count, measure } from "../ui/format";
import classes from "./insight.module.css";

const MOST_ROWS = 40;

function bars({ action_names, action_bounds }: Scene, { choice, scores, score_kind }: Step) {
  const known = scores?.flatMap((score) => score ?? []) ?? [];
  const [low, high] = [Math.min(...known), Math.max(...known)];
  return action_names.map((name, place) => {
    const bounds = action_bounds?.[place];
    if (bounds) {
      const share = (value: number) => clamp((value - bounds[0]) / (bounds[1] - bounds[0]), 0, 1);
      const [zero, at] = [share(0), share(choice[place] ?? 0)];
      const text = measure(choice[place]);
      return { name, chosen: true, start: Math.min(zero, at), size: Math.abs(at - zero), text };
    }
    const chosen = choice.includes(place);
    const score = scores?.[place];
    const row = { name, chosen, start: 0 };
    if (score == null) return { ...row, size: Number(chosen), text: scores ? "masked" : "" };
    if (score_kind === "probability")
      return { ...row, size: score, text: `${(100 * score).toFixed(1)}%` };
    // Values lie close together, so a bar shows how far one falls short of the best.
    const span = Math.max(1.25 * (high - low), 0.1 * Math.abs(high)) || 1;
    return { ...row, size: 1 - (high - score) / span, text: measure(score) };
  });
}

/** What the policy chooses at a step, and what it thinks of the other actions. */
export function Actions({ scene, step }: { scene: Scene; step: Step }) {
  const rows = bars(scene, step).filter(({ chosen }, place) => chosen || place < MOST_ROWS);
  return rows.map(({ name, chosen, start, size, text }, place) => (
    <div key={place} className={classes.row} data-chosen={chosen || undefined}>
      <span title={name}>{name}</span>
      <div className={classes.bar}>
        <div style={{ marginLeft: `${100 * start}%`, width: `${100 * size}%` }} />
      </div>
      <b>{text}</b>
    </div>
  ));
}

/** Where each action has led from a graph's cell. */
export function Edges({ names, edges }: { names: string[]; edges: Edge[] }) {
  return names.map((name, action) => {
    const own = edges
      .filter((edge) => edge.action === action)
      .toSorted((a, b) => b.count - a.count);
    const ends = own.map(
      (edge) => `${edge.to ? `(${edge.to.join(", ")})` : "failure"} ×${count(edge.count)}`,
    );
    return (
      own.length > 0 && (
        <Text key={action} size="xs" c="dimmed" mt={4}>
          <b>{name}</b> has led to {ends.join(" · ")}
        </Text>
      )
    );
  });
}
