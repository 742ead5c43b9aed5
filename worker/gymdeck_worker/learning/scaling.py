"""Normalising observations and rewards by their running moments."""

import numpy as np

from gymdeck_worker.arrays import Array
from gymdeck_worker.learning.state import Stateful


class Moments(Stateful):
    """Running mean and variance, along the first axis of what it is shown."""

    saved = ["count", "mean", "variance"]

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.count = 0
        self.mean: Array = np.zeros(shape)
        self.variance: Array = np.ones(shape)

    def observe(self, rows: Array) -> None:
        self.count += len(rows)
        before = rows - self.mean
        self.mean = self.mean + before.sum(0) / self.count
        spread = (before * (rows - self.mean)).sum(0)
        self.variance = self.variance + (spread - len(rows) * self.variance) / self.count

    def standardize(self, rows: Array) -> Array:
        scaled: Array = ((rows - self.mean) / np.sqrt(self.variance + 1e-8)).astype(np.float32)
        return np.minimum(np.maximum(scaled, -10), 10)


class RewardScale(Stateful):
    """Divides rewards by the spread of the discounted return."""

    saved = ["_returns", "_moments"]

    def __init__(self, copies: int, gamma: float) -> None:
        self._returns, self._moments, self._gamma = np.zeros(copies), Moments((1,)), gamma

    def observe(self, rewards: Array, first: Array) -> None:
        self._returns = self._returns * self._gamma * ~first + rewards
        self._moments.observe(self._returns[:, None])

    def scale(self, rewards: Array) -> Array:
        return np.clip(rewards / spread, -10, 10) if (spread := self._spread()) else rewards

    def unscale(self, values: Array) -> Array:
        return values * (self._spread() or 1)

    def _spread(self) -> float | None:
        """None until returns differ."""
        spread = float(np.sqrt(self._moments.variance[0]))
        return spread if spread > 1e-8 else None
