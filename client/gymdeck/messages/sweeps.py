"""Sweeps: a search over parameters, whose leaders are then run again on fresh seeds."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from gymdeck.messages.base import Input, Message
from gymdeck.messages.comparison import Judge
from gymdeck.messages.spec import Name, RunRequest, Settings

TRIALS = 1000
RANGES = 16
RANGE_VALUES = 20
LEADERS = 10
FRESH_SEEDS = 50

Sampler = Literal["tpe", "random", "grid"]
TrialState = Literal["running", "complete", "pruned", "failed"]


class Range(Input):
    """Either `low` and `high`, or `values`. A bare list is read as `values`."""

    low: float | None = Field(None, ge=-1e15, le=1e15)
    high: float | None = Field(None, ge=-1e15, le=1e15)
    log: bool = False
    """Give each power of ten the same attention."""
    points: int = Field(3, ge=2, le=RANGE_VALUES)
    """How many values a grid takes from `low` to `high`."""
    values: list[JsonValue] | None = Field(None, min_length=2, max_length=RANGE_VALUES)

    @model_validator(mode="before")
    @classmethod
    def _read_list(cls, data: Any) -> Any:
        return {"values": data} if isinstance(data, list) else data

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.values is not None and self.low is None and self.high is None:
            return self
        if self.values is not None or self.low is None or self.high is None:
            raise ValueError("Give either `low` and `high`, or `values`")
        if self.low >= self.high:
            raise ValueError("`low` should be less than `high`")
        if self.log and self.low <= 0:
            raise ValueError("With `log`, `low` should be above 0")
        return self


class SweepRequest(Input):
    start: RunRequest
    """The starting point. Every trial has its budget, and all that `ranges` leaves alone."""
    ranges: dict[Name, Range] = Field(default_factory=dict, max_length=RANGES)
    """By parameter, such as `gamma` or `epsilon.end`. By default the recommended ones."""
    sampler: Sampler = "tpe"
    trials: int | None = Field(None, ge=1, le=TRIALS)
    """By default 30, or the whole of a grid."""
    judge: Judge = "final_score"
    prune: bool = True
    """Stop a trial whose evaluations lag behind the median of the completed ones."""
    leaders: int = Field(3, ge=1, le=LEADERS)
    """How many of the best trials are run again, beside the starting point."""
    seeds: int = Field(5, ge=2, le=FRESH_SEEDS)
    """On how many fresh seeds."""
    name: Name | None = None


class Suggestion(Message):
    name: str
    current: JsonValue
    range: Range
    recommended: bool


class Trial(Message):
    number: int
    """Counted from 1."""
    params: Settings
    state: TrialState
    run: str | None
    value: float | None
    """What it is judged by. Null unless it is complete and, where that counts, solved."""
    error: str | None


class Winner(Message):
    label: str
    trial: int | None
    """Null if the starting point has won."""
    params: Settings
    run: str
    """One of its runs, from which a preset can be saved."""
    beats_start: bool
    """By more than chance explains."""


class SweepHead(Message):
    id: str
    name: str
    created_at: datetime
    status: Literal["running", "stopped", "finished", "failed"]
    progress: float
    planned: int
    """How many trials it will have."""
    ended: int
    final: str | None
    """The experiment that runs the leaders again."""


class Sweep(SweepHead):
    sentence: str
    sampler: Sampler
    judge: Judge
    ranges: dict[str, Range]
    trials: list[Trial]
    importance: dict[str, float]
    """Each parameter's share in what sets the best trials apart. Empty with too few trials."""
    winner: Winner | None
