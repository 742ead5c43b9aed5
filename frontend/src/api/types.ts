import type { components } from "./schema.gen";

type Schemas = components["schemas"];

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
export type RunPage = Schemas["RunPage"];
export type RunRequest = Schemas["RunRequest"];
export type RunSpec = Schemas["RunSpec"];
export type RunUpdate = Schemas["RunUpdate"];
export type Series = Schemas["Series"];
export type WorkerInfo = Schemas["WorkerInfo"];

export type Band = Schemas["Band"];
export type Curves = Schemas["Curves"];
export type Estimate = Schemas["Estimate"];
export type Experiment = Schemas["Experiment"];
export type ExperimentRequest = Schemas["ExperimentRequest"];
export type Lesson = Schemas["Lesson"];
export type Member = Schemas["Member"];
export type PresetRequest = Schemas["PresetRequest"];
export type SpecContent = Schemas["SpecContent"];
export type Summary = Schemas["Summary"];
export type Sweep = Schemas["Sweep"];
export type SweepRequest = Schemas["SweepRequest"];
export type Trial = Schemas["Trial"];
export type Winner = Schemas["Winner"];

export type Diagnosis = Schemas["Diagnosis"];
export type Edge = Schemas["Edge"];
export type Evaluation = Schemas["Evaluation"];
export type MapCell = Schemas["MapCell"];
export type PolicyMap = Schemas["PolicyMap"];
export type Scene = Schemas["Scene"];
export type Step = Schemas["Step"];
export type Stress = Pick<EvaluationRequest, "env_kwargs" | "observation_noise" | "action_noise">;

export type Judge = Summary["judge"];
export type Status = Run["status"];
export type Axis = keyof Moment;
export type Settings = Record<string, unknown>;
export type PlayerEvent = Frame | PlayerError;
export type PlayerCommand = Schemas["Shown"] | Schemas["Control"];
export type RunEvent = Schemas["StatusEvent" | "EpisodesEvent" | "MetricsEvent" | "RewindEvent"];

export const RETURN = "episode/return";
export const EVALUATION = "evaluation/return";
export const NO_PRESET = "defaults";

/** Of a run, an experiment or a sweep. */
export const isActive = (of?: { status: Status }) =>
  of?.status === "running" || of?.status === "queued";
