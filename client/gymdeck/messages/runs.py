"""Runs and their results, as the REST API gives and takes them."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal

from pydantic import Field, ValidationError, field_validator

from gymdeck import limits
from gymdeck.messages.base import Input, Message
from gymdeck.messages.spec import Name, RunSpec, Tags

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


class EvaluationRequest(Input):
    episodes: int = Field(10, ge=1, le=limits.EVALUATION_EPISODES)
    seed: int = Field(0, ge=0, le=limits.SEED)
    """Episode i is reset with `seed + i`. Training never uses these seeds."""
    snapshot: Literal["best", "latest"] | int = "best"

    @field_validator("snapshot", mode="wrap")
    @classmethod
    def _give_one_reason(cls, value: object, read: Callable[[object], object]) -> object:
        try:
            return read(value)
        except ValidationError:
            raise ValueError("Should be `best`, `latest` or a snapshot's id") from None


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
