import type { Style } from "../charts/figures";

export interface Metric {
  key: string;
  title: string;
  sentence: string;
  style: Style;
}

const UNEXPLAINED = "Reported by the algorithm, which can explain it in its `metrics`.";

/** How a series is named, explained and drawn. `sentences` are its algorithm's. */
export function describeMetric(key: string, sentences: Record<string, string> = {}): Metric {
  if (key === "episode/length") {
    return {
      key,
      title: "Episode length",
      sentence: "Steps in each training episode.",
      style: "smoothed",
    };
  }
  if (key === "info/is_success") {
    return {
      key,
      title: "Success rate",
      sentence: "The share of recent episodes whose info said is_success.",
      style: "rate",
    };
  }
  if (key === "evaluation/is_success") {
    return {
      key,
      title: "Successes in evaluation",
      sentence: "The share of each evaluation's episodes whose info said is_success.",
      style: "plain",
    };
  }
  if (key.startsWith("info/")) {
    return {
      key,
      title: key,
      sentence: "From the environment's info, for each episode.",
      style: "smoothed",
    };
  }
  const name = key.replace(/^train\//, "");
  const words = name.replaceAll("_", " ").replace(/\bkl\b/, "KL");
  const title = words.charAt(0).toUpperCase() + words.slice(1);
  return { key, title, sentence: sentences[key] ?? sentences[name] ?? UNEXPLAINED, style: "plain" };
}
