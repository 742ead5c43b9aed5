import type { components } from "./schema.gen";

type Schemas = components["schemas"];

export type AlgorithmInfo = Schemas["AlgorithmInfo"];
export type EnvCheck = Schemas["EnvCheck"];
export type EnvInfo = Schemas["EnvInfo"];
export type EnvRequest = Schemas["EnvRequest"];
export type ErrorBody = Schemas["ErrorBody"];
export type EvaluationRequest = Schemas["EvaluationRequest"];
export type Fit = Schemas["Fit"];
export type Frame = Schemas["Frame"];
export type LogLine = Schemas["LogLine"];
export type Moment = Schemas["Moment"];
export type PlayerError = Schemas["PlayerError"];
export type PresetInfo = Schemas["PresetInfo"];
export type Problem = Schemas["Problem"];
export type ResumeRequest = Schemas["ResumeRequest"];
export type Run = Schemas["Run"];
export type RunRequest = Schemas["RunRequest"];
export type RunSpec = Schemas["RunSpec"];
export type RunUpdate = Schemas["RunUpdate"];
export type Series = Schemas["Series"];
export type WrapperInfo = Schemas["WrapperInfo"];

export type Status = Run["status"];
export type Axis = keyof Moment;
export type Settings = Record<string, unknown>;
export type PlayerEvent = Frame | PlayerError;
export type PlayerCommand = Schemas["Shown"] | Schemas["Control"];
export type RunEvent = Schemas["StatusEvent" | "EpisodesEvent" | "MetricsEvent" | "RewindEvent"];

export const RETURN = "episode/return";
export const EVALUATION = "evaluation/return";
export const NO_PRESET = "defaults";
