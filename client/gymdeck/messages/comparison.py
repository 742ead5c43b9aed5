"""Runs side by side: their groups, the verdict, and curves with bands."""

from typing import Literal

from pydantic import JsonValue

from gymdeck.messages.base import Message
from gymdeck.messages.runs import Axis, Status
from gymdeck.messages.spec import RunSpec

COMPARED_RUNS = 1000
COMPARED_GROUPS = 100
CURVE_POINTS = 2000

Judge = Literal["final_score", "score", "solve_steps", "solve_seconds"]
Center = Literal["mean", "median"]
Outcome = Literal[
    "winner", "partial", "noise", "tie", "too_few_seeds", "unfinished", "single", "incomparable"
]


class Estimate(Message):
    iqm: float | None
    """The interquartile mean. Null if a run without a result lies among the middle half."""
    low: float | None
    """With `high`, its 95% interval. Null where ties leave no spread to judge by."""
    high: float | None


class Member(Message):
    id: str
    seed: int
    status: Status
    progress: float
    value: float | None
    """What it is judged by, if it has got that far."""
    counted: bool
    """It has finished or failed, and repeats no other member's seed."""


class Group(Message):
    """Runs that differ in nothing but their seed."""

    label: str
    spec: RunSpec
    """That of its first run."""
    sources: dict[str, str]
    runs: list[Member]
    n: int
    """How many runs are counted, the failed ones included."""
    failed: int
    """Those of `n` that failed or have no score. They rank below all others."""
    estimate: Estimate
    solved: int | None
    """Those of `n` that met the goal. Null if there is no goal."""
    solve_steps: float | None
    """The median, with unsolved runs as the slowest. Null unless more than half are solved."""
    solve_seconds: float | None


class Pair(Message):
    better: int
    """An index into `groups`."""
    worse: int
    probability: float
    """That a run of `better` beats a run of `worse`, with a tie as half."""
    p_value: float
    """Two-sided, and corrected for the number of pairs."""
    significant: bool


class BaselineResult(Message):
    rule: str
    label: str
    scores: dict[int, float] = {}
    """By run seed: its mean return on the episodes that score the runs with that seed."""
    estimate: Estimate | None = None
    """Null while it is being played."""
    error: str | None = None


class Difference(Message):
    field: str
    values: list[JsonValue]
    """One for each group."""


class Summary(Message):
    sentence: str
    outcome: Outcome
    winner: int | None
    """The index of the group that beats every other, if one does."""
    judge: Judge
    error_rate: float
    """How often, at most, a difference is claimed among variants that are all alike."""
    groups: list[Group]
    pairs: list[Pair]
    baselines: list[BaselineResult] = []
    differences: list[Difference]
    notes: list[str]
    """How failed runs were counted, and whatever else a reader must know."""
    keys: list[str] = []
    """The series that any of the runs has."""


class SeedCurve(Message):
    run: str
    seed: int
    y: list[float | None]


class Band(Message):
    """One group's curve. All lists are as long as the grid."""

    label: str
    runs: int
    recorded: int
    """How many of its runs have this series at all."""
    n: list[int]
    """How many runs have a value there."""
    center: list[float | None]
    low: list[float | None]
    """One standard error below the mean, or the lower quartile. Null wherever `n` is less than
    `recorded`, so that a run which ended early cannot bend the band."""
    high: list[float | None]
    seeds: list[SeedCurve]


class Curves(Message):
    key: str
    axis: Axis
    center: Center
    window: int
    """Each run is first smoothed by a trailing mean over so many points."""
    x: list[float]
    bands: list[Band]
    """In the order of the summary's groups."""
