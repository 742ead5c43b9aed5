"""Learning from a replay memory: when to sample, and what."""

from abc import abstractmethod
from typing import TypeVar

import numpy as np
from pydantic import Field

from gymdeck import limits
from gymdeck.messages.base import Refused
from gymdeck.messages.spec import Unit
from gymdeck_worker.arrays import Arrays
from gymdeck_worker.learning.neural import GradientAgent, GradientParams
from gymdeck_worker.learning.policies import Policy
from gymdeck_worker.learning.replay import ReplayMemory
from gymdeck_worker.learning.task import Metrics, Task, Transitions
from gymdeck_worker.learning.updates import batches_at_once


class ReplayParams(GradientParams):
    memory_size: int = Field(200_000, ge=100, le=limits.STEPS)
    """How many observations the replay memory holds."""
    batch_size: int = Field(128, ge=1, le=65_536)
    """Transitions in each gradient step."""
    learning_starts: int = Field(1000, ge=0)
    """Steps of random play before learning begins."""
    train_every: int = Field(1, ge=1)
    """The distance between rounds of learning."""
    train_unit: Unit = "step"
    """What `train_every` counts."""
    gradient_steps: int = Field(1, ge=1, le=10_000)
    """Gradient steps in each round."""
    n_step: int = Field(1, ge=1, le=100)
    """How many real rewards a target sums before it trusts the value estimate."""


R = TypeVar("R", bound=ReplayParams)


class ReplayAgent(GradientAgent[R]):
    saved = ["memory", "_refilled_at"]
    memory: ReplayMemory

    def __init__(self, task: Task, params: R, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng)
        if params.memory_size < (least := 4 * params.copies * (task.stack + 1)):
            raise Refused.because("params.memory_size", f"So many copies need at least {least}.")
        self.memory = ReplayMemory(task, params.memory_size, params.copies)
        self._batch_bytes = 2 * params.batch_size * task.stack * self.memory.row_bytes
        task.reserve("params.batch_size", "One batch", 8 * self._batch_bytes)
        self._refilled_at = 0

    def adopt(self, policy: Policy) -> None:
        super().adopt(policy)
        # Learning from the first few steps of an empty memory would undo the policy.
        self._refilled_at = self.clock.step + self.params.learning_starts

    @property
    def warming_up(self) -> bool:
        return self.clock.step < self.params.learning_starts

    def updates_in(self, steps: int) -> float:
        params = self.params
        rounds = steps / params.train_every / (1 if params.train_unit == "step" else 100)
        return rounds * params.gradient_steps

    def remember(self, step: Transitions) -> None:
        self.memory.add(step)

    def learn(self, step: Transitions) -> Metrics:
        params = self.params
        self.remember(step)
        self.watch_rewards(step)
        due = self.clock.crossed(params.train_every, params.train_unit) * params.gradient_steps
        metrics: dict[str, float] = {}
        while due and not self.warming_up and self.clock.step >= self._refilled_at:
            count = min(due, batches_at_once(self._batch_bytes))
            metrics |= self.improve(self._sample(count))
            due -= count
        return metrics

    @abstractmethod
    def improve(self, batches: Arrays) -> dict[str, float]:
        """Takes a gradient step for each entry along the first axis of `batches`."""

    def _sample(self, count: int) -> Arrays:
        size = self.params.batch_size
        rows = self.memory.sample(self.rng, count * size, self.params.n_step, self.params.gamma)
        rows["rewards"] = self.scaled(rows["rewards"])
        for name in ("observations", "next_observations"):
            rows[name] = self.normalized(rows[name])
        return {name: each.reshape(count, size, *each.shape[1:]) for name, each in rows.items()}
