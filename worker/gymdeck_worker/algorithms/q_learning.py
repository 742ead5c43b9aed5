"""Tabular Q-learning (Watkins, 1989)."""

from typing import Literal

import numpy as np
from pydantic import Field

from gymdeck_worker.arrays import Array
from gymdeck_worker.learning.policies import Policy, TablePolicy
from gymdeck_worker.learning.replay import ReplayMemory
from gymdeck_worker.learning.schedules import Schedule, ScheduledShare
from gymdeck_worker.learning.tabular import GridParams, TableAgent
from gymdeck_worker.learning.task import Metrics, Moves, Task, Transitions

MEMORY_SIZE = 100_000
REPLAY_EVERY = 32


class QLearningParams(GridParams):
    learning_rate: ScheduledShare = Schedule(start=0.5, end=0.05)
    """How far a value moves toward its target."""
    gamma: float = Field(0.99, ge=0, le=1)
    """The discount: how much a reward counts for each step that it lies ahead."""
    exploration: Literal["epsilon", "noise"] = "epsilon"
    """Act at random with the chance `epsilon`, or add noise to the values that fades as
    1 / (episode + 1)."""
    epsilon: ScheduledShare = Schedule(start=1, end=0.05, share=0.5)
    """The chance of a random action."""
    initial_value: float = 0
    """What the table starts with. Above the true values, it makes untried actions attractive."""
    replay: int = Field(0, ge=0, le=1000)
    """For each real step, learn again from so many remembered ones. It takes fewer steps."""


class QLearning(TableAgent[QLearningParams]):
    """Keeps the value of every action in every state in a table. Exact and quick where there are
    few states."""

    id = "q-learning"
    title = "Q-learning"
    Params = QLearningParams
    default_steps = 300_000
    saved = ["values", "memory"]
    metrics = {
        "error": "How far values lay from their targets.",
        "epsilon": "The chance of a random action.",
    }

    def __init__(self, task: Task, params: QLearningParams, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng)
        self.values = np.full((self.grid.cells, task.actions.size), params.initial_value, float)
        self.memory = ReplayMemory(task, MEMORY_SIZE, 1) if params.replay else None

    def policy(self) -> TablePolicy:
        return TablePolicy(self.grid, self.values)

    def adopt(self, policy: Policy) -> None:
        self.values[:] = policy.contents()["values"]

    def explore(self, observations: Array, masks: Array | None) -> Moves:
        self._cell, _ = self.grid.locate(observations[0])
        values = self.values[self._cell]
        if self.params.exploration == "noise":
            values = values + self.rng.standard_normal(len(values)) / (self.clock.episode + 1)
        elif self.rng.random() < self.clock.value(self.params.epsilon):
            values = self.rng.random(len(values))
        if masks is not None:
            values = np.where(masks[0], values, -np.inf)
        return Moves(np.array([self.pick_best(values.tolist())]))

    def learn(self, step: Transitions) -> Metrics:
        params, place = self.params, (self._cell, step.actions.item())
        target = step.rewards.item()
        if not step.terminated[0]:
            following = self.values[self.grid.locate(step.next_observations[0])[0]]
            if step.next_masks is not None:
                following = following[step.next_masks[0]]
            target += params.gamma * max(following.tolist())
        error = target - self.values.item(place)
        self.values[place] += self.clock.value(params.learning_rate) * error
        if self.memory is not None:
            self.memory.add(step)
            if self.clock.crossed(REPLAY_EVERY):
                self._replay(self.memory)
        if params.exploration == "noise":
            return {"error": abs(error)}
        return {"error": abs(error), "epsilon": self.clock.value(params.epsilon)}

    def _replay(self, memory: ReplayMemory) -> None:
        """The same update for many steps at once. Of those in one cell, the last one counts."""
        params = self.params
        batch = memory.sample(self.rng, params.replay * REPLAY_EVERY, 1, params.gamma)
        following = self.values.take(self.grid.locate_all(batch["next_observations"]), 0)
        if "next_masks" in batch:
            following[~batch["next_masks"]] = -np.inf
        # NumPy is slow along a short last axis.
        targets = batch["rewards"] + batch["discounts"] * following.T.copy().max(0)
        places = self.grid.locate_all(batch["observations"]), batch["actions"]
        rate = self.clock.value(params.learning_rate)
        self.values[places] += rate * (targets - self.values[places])
