import type { Sweep } from "../api/types";

export const SAMPLERS: { value: Sweep["sampler"]; label: string; sentence: string }[] = [
  { value: "tpe", label: "TPE", sentence: "Looks near the trials that did best." },
  { value: "random", label: "Random", sentence: "Draws each trial anew." },
  { value: "grid", label: "Grid", sentence: "Tries every combination." },
];
