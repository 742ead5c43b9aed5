"""What the algorithms that keep a table over a grid share."""

from typing import Any, ClassVar, TypeVar

import numpy as np

from gymdeck.messages.base import Input
from gymdeck_worker.learning import grid
from gymdeck_worker.learning.agent import Agent
from gymdeck_worker.learning.task import Task


class GridParams(Input):
    buckets: grid.Buckets = []
    """Into how many cells each observed number is cut."""
    bounds: grid.Bounds = []
    """The [low, high] of the grid for each observed number."""


T = TypeVar("T", bound=GridParams)


class TableAgent(Agent[T]):
    action_kinds = ("discrete",)
    view = "coordinates"
    entries_per_action: ClassVar[int] = 1

    def __init__(self, task: Task, params: T, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng)
        self.grid = grid.Grid.of(task, params.buckets, params.bounds, self.entries_per_action)

    @classmethod
    def misfit(cls, task: Task) -> str | None:
        return grid.misfit(task) or super().misfit(task)

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        return grid.default_grid(task)

    def pick_best(self, scores: list[float]) -> int:
        """Breaks ties at random."""
        top = max(scores)
        best = [action for action, score in enumerate(scores) if score == top]
        return best[0] if len(best) == 1 else best[self.rng.integers(len(best))]


class SurvivalAgent(TableAgent[T]):
    """Ignores rewards and only avoids failure: a termination, or leaving the grid."""

    @classmethod
    def misfit(cls, task: Task) -> str | None:
        if reason := super().misfit(task):
            return reason
        _, rewards, terminated = task.survey()
        living, ending = rewards[~terminated], rewards[terminated]
        if len(living) and len(ending):
            best_end = ending.max()
            living_pays = best_end < 0 or (living.mean() > 0 and best_end <= living.max())
            if living_pays and living.min() >= 0:
                return None
        return "It only learns to avoid the episode's end, and here ending is not a failure."
