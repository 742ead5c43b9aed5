"""What the training loop and an algorithm hand each other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import psutil

from gymdeck.messages.base import Refused
from gymdeck_worker.arrays import Array
from gymdeck_worker.learning.schedules import Clock
from gymdeck_worker.learning.updates import Engine
from gymdeck_worker.spaces.actions import Actions
from gymdeck_worker.spaces.observations import Observations

Metrics = Mapping[str, float | str]
"""A number is charted as `train/KEY`. A text is marked on the learning curve."""


class Survey(NamedTuple):
    """A few episodes of random play, a row for each step."""

    observations: Array
    rewards: Array
    terminated: Array


@dataclass(frozen=True)
class Task:
    """All that an algorithm knows of its environment and its run."""

    observations: Observations
    actions: Actions
    survey: Callable[[], Survey]
    """Plays at random. For choosing defaults at launch, not for learning."""
    masked: bool = False
    stack: int = 1
    """An observation is this many frames, of which only the last is new."""
    engine: Engine = field(default_factory=Engine)
    clock: Clock = field(default_factory=Clock)

    def reserve(self, setting: str, what: str, size: int) -> None:
        """Refuses a run whose arrays of `size` bytes could never be filled."""
        total = psutil.virtual_memory().total
        if size > 0.8 * total:
            raise Refused.because(
                setting,
                f"{what} would take {size / 1e9:,.1f} GB; this worker has {total / 1e9:.1f} GB. "
                "Lower this, or make the observations smaller with wrappers.",
            )


class Opinion(NamedTuple):
    """What an agent makes of some observations, with a row for each."""

    values: Array | None = None
    """The discounted return that it expects, in the units of the rewards that it was given."""
    scores: Array | None = None
    """For each value of each choice."""
    score_kind: Literal["value", "probability", "score"] = "score"


class Moves(NamedTuple):
    """A row for each copy of the environment."""

    actions: Array
    idle: Array | None = None
    """These copies wait."""
    give_up: Array | None = None
    """These copies end their episode here, without a step."""


class Transitions(NamedTuple):
    """A row for each copy that took a step."""

    copies: list[int]
    first: Array
    """The observation began an episode."""
    observations: Array
    actions: Array
    rewards: Array
    """After any shaping."""
    next_observations: Array
    """The true successor, also where the episode ended."""
    next_masks: Array | None
    terminated: Array
    """Nothing follows. Only here is the successor's value zero."""
    truncated: Array
    """The episode was cut off, and not terminated."""
