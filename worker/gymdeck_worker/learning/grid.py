"""Cutting observations into numbered cells, for the methods that keep a table."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from gymdeck import limits
from gymdeck.messages.base import Refused
from gymdeck_worker.arrays import Array
from gymdeck_worker.learning.task import Task

Buckets = list[Annotated[int, Field(ge=1)]]
Bounds = list[tuple[float, float]]
MOST_CONTINUOUS = 8


@dataclass(frozen=True)
class Grid:
    buckets: Buckets
    bounds: Bounds

    @property
    def cells(self) -> int:
        return math.prod(self.buckets)

    def locate(self, observation: Array) -> tuple[int, bool]:
        """The nearest cell, and whether the observation lies inside the grid."""
        cell, inside = 0, True
        for value, count, (low, high) in zip(
            observation.tolist(), self.buckets, self.bounds, strict=True
        ):
            index = int((value - low) / (high - low) * count)
            inside = inside and low <= value <= high
            cell = cell * count + (0 if index < 0 else index if index < count else count - 1)
        return cell, inside

    def locate_all(self, observations: Array) -> Array:
        """The nearest cell of each row."""
        low, high = np.transpose(self.bounds)
        indices = ((observations - low) / (high - low) * self.buckets).astype(int)
        return np.asarray(np.ravel_multi_index(tuple(indices.T), self.buckets, mode="clip"))

    @classmethod
    def of(
        cls, task: Task, buckets: Buckets, bounds: Bounds, entries_per_action: int = 1
    ) -> "Grid":
        (size,) = task.observations.shape
        for name, values in (("buckets", buckets), ("bounds", bounds)):
            if len(values) != size:
                raise Refused.because(
                    f"params.{name}", f"Give one for each of the observation's {size} numbers."
                )
        if any(low >= high for low, high in bounds):
            raise Refused.because("params.bounds", "Each pair must be [low, high], low first.")
        if math.prod(buckets) * task.actions.size * entries_per_action > limits.TABLE_ENTRIES:
            raise Refused.because(
                "params.buckets",
                f"The table would pass the limit of {limits.TABLE_ENTRIES:,} entries. "
                "Use fewer buckets, or DQN.",
            )
        return cls(buckets, bounds)


def misfit(task: Task) -> str | None:
    if task.observations.image:
        return "A table cannot hold every image."
    ranges = task.observations.ranges()
    continuous = sum(count is None for _, _, count in ranges)
    cells = math.prod(count or 2 for _, _, count in ranges)
    if continuous > MOST_CONTINUOUS or cells * task.actions.size > limits.TABLE_ENTRIES:
        return f"Observations of {len(ranges)} numbers have too many combinations for a table."
    return None


def span(seen: Array) -> tuple[float, float]:
    """Bounds that hold these values: never empty, and even about zero if they lie on both sides."""
    low, high = float(seen.min()), float(seen.max())
    if low < 0 < high:
        low, high = -max(-low, high), max(-low, high)
    return low, max(high, low + 1e-3 * max(1, abs(low)))


def default_grid(task: Task) -> dict[str, Any]:
    """A cell for each discrete value, and a few thousand for the continuous ones together. Where
    the space gives no bounds, they come from random play."""
    ranges = task.observations.ranges()
    continuous = sum(count is None for _, _, count in ranges)
    per_dimension = min(20, 2 * round(4096 ** (1 / max(continuous, 1)) / 2))
    bounds = []
    for dimension, (low, high, _) in enumerate(ranges):
        if not 0 < high - low < 1e6:
            low, high = span(task.survey().observations[:, dimension])
        bounds.append([round(low, 6), round(high, 6)])
    return {"buckets": [count or per_dimension for _, _, count in ranges], "bounds": bounds}
