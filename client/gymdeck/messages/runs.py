"""Runs and their results, as the REST API gives and takes them."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, ValidationError, WrapValidator

from gymdeck import limits
from gymdeck.messages.base import Input, Message
from gymdeck.messages.insight import Stress
from gymdeck.messages.spec import Name, RunRequest, RunSpec, Settings, Tags

Status = Literal["queued", "running", "stopped", "finished", "failed"]
Axis = Literal["step", "episode", "seconds"]

RETURN = "episode/return"
LENGTH = "episode/length"
EVALUATION = "evaluation/return"


class Moment(Message):
    """A point in a run."""

    step: int = 0
    episode: int = 0
    """How many training episodes had ended."""
    seconds: float = 0
    """Time since the run began, without time spent stopped, asleep or compiling."""


class Parent(Message):
    """The run that another was forked from. It may have been deleted since."""

    id: str
    name: str
    at: Moment
    """The branch point. Up to here, the fork's curves are a copy of the parent's."""
    snapshot: int | None
    """The snapshot whose weights the fork began with, unless it took the whole checkpoint."""


class Run(Message):
    id: str
    name: str
    tags: list[str]
    status: Status
    activity: str | None
    """What a queued run waits for, or what a running one does, in a few words."""
    stalled: bool
    """It is running, but has shown no sign of life for a while."""
    spec: RunSpec
    created_at: datetime
    steps: int
    episodes: int
    seconds: float
    progress: float
    """The share of the budget that is spent, from 0 to 1."""
    steps_per_second: float | None
    """Current speed while it runs, the mean afterwards."""
    recent_return: float | None
    """Mean return of the last 100 training episodes."""
    score: float | None
    """The best snapshot's mean return on fresh episodes. Measured when the run finishes."""
    final_score: float | None
    """The same for the last policy."""
    solved: Moment | None
    best_snapshot: int | None
    latest_snapshot: int | None
    error: str | None
    traceback: str | None
    versions: dict[str, str]
    """Of Python and the libraries that trained it."""
    sources: dict[str, str]
    """SHA-256 of each imported local file it used."""
    changed_sources: list[str]
    """Those of `sources` that have been edited since."""
    parent: Parent | None
    disk_bytes: int
    """Its curves, snapshots and checkpoint, as of the last time that it saved."""


class RunPage(Message):
    runs: list[Run]
    total: int


class RunUpdate(Input):
    """Only the fields that are given change."""

    name: Name | None = None
    tags: Tags | None = None
    max_steps_per_second: float | None = Field(None, gt=0)
    """`null` lifts the pace."""


class ResumeRequest(Input):
    steps: int | None = Field(None, ge=1, le=limits.STEPS)
    """A new total budget. Giving this or `episodes` replaces the whole budget, and lets a solved
    run train on."""
    episodes: int | None = Field(None, ge=1, le=limits.STEPS)
    accept_changed_sources: bool = False
    """Go on although imported code has been edited."""


def _give_one_reason(value: object, read: Callable[[object], object]) -> object:
    try:
        return read(value.strip().lower() if isinstance(value, str) else value)
    except ValidationError:
        raise ValueError("Should be `best`, `latest` or a snapshot's id") from None


WhichSnapshot = Annotated[Literal["best", "latest"] | int, WrapValidator(_give_one_reason)]


class ForkRequest(RunRequest):
    """What is left out is the parent's. `params`, `env_kwargs`, `eval_env_kwargs` and `evaluation`
    are changed key by key. A budget is a total, which counts the steps before the branch point."""

    snapshot: WhichSnapshot | None = None
    """Begin with this snapshot's weights and normalisers, and a fresh optimiser and memory.
    Without it, the fork takes the parent's whole checkpoint."""


def spec_changes(before: RunSpec, after: RunSpec) -> Settings:
    """The new values, by field: `seed`, or `params.gamma` for one that is inside another."""
    changes: Settings = {}
    old = before.model_dump(mode="json")
    for name, value in after.model_dump(mode="json").items():
        if isinstance(value, dict) and name not in ("goal", "stop_after_streak"):
            changed = (key for key in value if key not in old[name] or old[name][key] != value[key])
            changes |= {f"{name}.{key}": value[key] for key in changed}
        elif value != old[name]:
            changes[name] = value
    return changes


class Episode(Message):
    episode: int
    """Counted from 1."""
    step: int
    """The run's step count when it ended."""
    return_: float = Field(alias="return")
    length: int
    seconds: float


class Series(Message):
    """A chart's data. A value that is not finite is null."""

    key: str
    count: int
    """How many points the whole series has."""
    x: list[float]
    y: list[float | None]
    """Recorded values: each bucket's lowest and highest, and the last."""
    mean: list[float | None]
    """At each `x`, the trailing mean over `window` points of the whole series."""
    window: int


class Snapshot(Moment):
    id: int
    """Counted from 0 within its run."""
    mean: float | None = None
    """Mean return in the evaluation that was made of it."""


class LogLine(Moment):
    kind: Literal["note", "mark", "output"]
    """A `mark` is also drawn on the chart; `output` is what the environment printed."""
    text: str


class EvaluationRequest(Stress):
    episodes: int = Field(10, ge=1, le=limits.EVALUATION_EPISODES)
    seed: int = Field(0, ge=0, le=limits.SEED)
    """Episode i is reset with `seed + i`. Training never uses these seeds."""
    snapshot: WhichSnapshot = "best"


class Evaluation(Message):
    snapshot: int
    mean: float
    std: float
    returns: list[float]
    lengths: list[int]
    capped: int
    """How many episodes were cut at `evaluation.max_steps` without having ended."""


class Health(Message):
    workers: int
    """Connected workers that are ready for runs."""
    slots: int
    version: str


class WatchLink(Message):
    token: str
    """Lets its holder see runs and video, and change nothing. A browser is signed in by the
    server's address with `#token=` and this."""
