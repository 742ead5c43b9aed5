"""Experiments, lessons and saved presets, as the REST API gives and takes them."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Base64Bytes, Field, StringConstraints, model_validator

from gymdeck.messages.base import Input, Message
from gymdeck.messages.comparison import COMPARED_RUNS, Judge, Summary
from gymdeck.messages.runs import RETURN, Axis, Status
from gymdeck.messages.spec import Name, RunRequest, Settings

VARIANTS = 50
SEEDS = 200
CHARTS = 6
SPEC_FILE_BYTES = 200_000

EXPERIMENT_PREFIX = "ex"
"""How an experiment's id begins. A run's has no vowel."""

Paragraph = Annotated[str, StringConstraints(max_length=5000)]
Kind = Literal["run", "experiment", "sweep"]


class ExperimentRequest(Input):
    """Variants, each run on several seeds. Unless they say otherwise they have equal budgets and
    do not stop when solved."""

    variants: list[RunRequest] = Field(min_length=1, max_length=VARIANTS)
    """A variant's `name` is its label, and its `seed` the first of its seeds: by default 0."""
    seeds: int = Field(5, ge=1, le=SEEDS)
    shared: RunRequest = Field(default_factory=RunRequest)
    """What every variant has, unless it says otherwise."""
    judge: Judge = "final_score"
    name: Name | None = None
    description: Paragraph = ""
    """What to look for."""
    charts: list[Name] = Field([RETURN], min_length=1, max_length=CHARTS)
    """The series that its page and its report draw."""
    x: Axis = "step"
    """What they are drawn over."""

    @model_validator(mode="after")
    def _limit_runs(self) -> Self:
        check_size(len(self.variants), self.seeds)
        return self


def check_size(variants: int, seeds: int) -> None:
    if variants * seeds > COMPARED_RUNS:
        raise ValueError(
            f"{variants} variants with {seeds} seeds are more than the limit of "
            f"{COMPARED_RUNS:,} runs"
        )


class MoreSeeds(Input):
    seeds: int = Field(ge=1, le=SEEDS)
    """How many to add to each variant."""


class GroupResume(Input):
    accept_changed_sources: bool = False
    """Go on although imported code has been edited."""


class ExperimentHead(Message):
    id: str
    name: str
    description: str
    created_at: datetime
    status: Status
    """`finished` once every run has finished or failed, and `failed` if all have failed."""
    progress: float
    counts: dict[Status, int]
    """How many runs have each status."""
    variants: int
    seeds: int
    sweep: str | None
    """The sweep whose leaders it runs again."""


class Experiment(ExperimentHead):
    runs: list[str]
    charts: list[str]
    x: Axis
    summary: Summary


class Lesson(Message):
    id: str
    request: Settings | None
    """An `ExperimentRequest`, as its file has it."""
    error: str | None
    """Why its file cannot be read."""


class SpecUpload(Input):
    name: Name = "The file"
    content: Base64Bytes


class SpecContent(Message):
    kind: Kind
    request: Settings


class PresetRequest(Input):
    """Saves a run's settings, without its seed."""

    id: Annotated[str, StringConstraints(pattern=r"^\w[\w .-]*$", max_length=60)]
    run: Name
    description: Name | None = None
