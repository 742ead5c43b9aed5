"""The tables of experiments, sweeps and saved presets."""

import secrets
from datetime import datetime

from sqlalchemy import JSON, ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from gymdeck.messages.base import Message
from gymdeck.messages.comparison import BaselineResult, Judge
from gymdeck.messages.runs import Axis
from gymdeck.messages.spec import Plan, RunSpec, Settings
from gymdeck.messages.sweeps import Range, Sampler, TrialState
from gymdeck_backend.storage.tables import Packed, Table


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(4)


class Variant(Message):
    label: str
    plan: Plan
    """With the first of its seeds."""
    tags: list[str] = []


class Design(Message):
    variants: list[Variant]
    judge: Judge
    description: str
    charts: list[str]
    x: Axis


class Played(Message):
    baselines: list[BaselineResult] = []


class ExperimentRow(Table):
    __tablename__ = "experiments"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    created_at: Mapped[datetime]
    seeds: Mapped[int]
    seeds_at_launch: Mapped[int]
    design: Mapped[Design] = mapped_column(Packed(Design))
    played: Mapped[Played] = mapped_column(Packed(Played))


class MemberRow(Table):
    __tablename__ = "experiment_runs"

    run: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    experiment: Mapped[str] = mapped_column(
        ForeignKey("experiments.id", ondelete="CASCADE"), index=True
    )
    variant: Mapped[int]
    turn: Mapped[int]
    """Which of the variant's seeds it has, counted from 0."""


class Search(Message):
    start: RunSpec
    tags: list[str]
    ranges: dict[str, Range]
    whole: list[str]
    """The parameters that take whole numbers."""
    sampler: Sampler
    trials: int
    judge: Judge
    prune: bool
    leaders: int
    seeds: int


class SweepRow(Table):
    __tablename__ = "sweeps"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    created_at: Mapped[datetime]
    search: Mapped[Search] = mapped_column(Packed(Search))
    stopped: Mapped[bool] = mapped_column(default=False)
    searched: Mapped[bool] = mapped_column(default=False)
    """Every trial has ended, and the leaders are chosen."""
    leaders: Mapped[list[int]] = mapped_column(JSON, default=list)
    final: Mapped[str | None] = mapped_column(ForeignKey("experiments.id", ondelete="SET NULL"))


class TrialRow(Table):
    __tablename__ = "trials"

    sweep: Mapped[str] = mapped_column(
        ForeignKey("sweeps.id", ondelete="CASCADE"), primary_key=True
    )
    number: Mapped[int] = mapped_column(primary_key=True)
    run: Mapped[str | None] = mapped_column(ForeignKey("runs.id", ondelete="SET NULL"), index=True)
    state: Mapped[TrialState] = mapped_column(String)
    params: Mapped[Settings] = mapped_column(JSON)
    value: Mapped[float | None]
    solve_steps: Mapped[float | None]
    """Breaks ties, of which a task with a highest score has many."""
    evaluations: Mapped[list[float]] = mapped_column(JSON, default=list)
    error: Mapped[str | None]


class PresetRow(Table):
    __tablename__ = "presets"

    id: Mapped[str] = mapped_column(primary_key=True)
    description: Mapped[str]
    spec: Mapped[RunSpec] = mapped_column(Packed(RunSpec))
