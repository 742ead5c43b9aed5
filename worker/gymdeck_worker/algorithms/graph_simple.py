"""A directed graph over grid cells, each of which tries its actions in turn."""

import numpy as np

from gymdeck_worker.arrays import Array
from gymdeck_worker.learning.policies import Policy, TablePolicy
from gymdeck_worker.learning.tabular import GridParams, SurvivalAgent
from gymdeck_worker.learning.task import Metrics, Moves, Task, Transitions


class SimpleGraphParams(GridParams):
    time_limit_is_failure: bool = False
    """Blame the last action for reaching the time limit, too. Good cells then die one by one."""


class SimpleGraph(SurvivalAgent[SimpleGraphParams]):
    """Keeps one action for each cell of a grid, and moves on to the next when it fails. For
    balancing tasks."""

    id = "graph-simple"
    title = "Simple graph"
    Params = SimpleGraphParams
    saved = ["failed", "visited"]
    metrics = {"dead_cells": "Cells in which every action has failed."}

    def __init__(self, task: Task, params: SimpleGraphParams, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng)
        self.failed = np.zeros((self.grid.cells, task.actions.size), bool)
        self.visited = np.zeros(self.grid.cells, bool)

    def policy(self) -> TablePolicy:
        alive = self.visited & ~self.failed.all(1)
        earlier_first = np.arange(self.task.actions.size, 0, -1)
        return TablePolicy(self.grid, ~self.failed * earlier_first, alive)

    def adopt(self, policy: Policy) -> None:
        table = policy.contents()
        self.failed = table["values"] == 0
        self.visited = table["known"] | self.failed.any(1)

    def explore(self, observations: Array, masks: Array | None) -> Moves:
        self._cell, action = self._next_try(observations, masks)
        if action is None:
            return Moves(np.zeros(1, np.int64), give_up=np.ones(1, bool))
        self.visited[self._cell] = True
        return Moves(np.array([action]))

    def learn(self, step: Transitions) -> Metrics:
        doomed = self._next_try(step.next_observations, step.next_masks)[1] is None
        timed_out = step.truncated[0] and self.params.time_limit_is_failure
        if not (step.terminated[0] or doomed or timed_out):
            return {}
        self.failed[self._cell, step.actions[0]] = True
        return {"dead_cells": int(self.failed.all(1).sum())}

    def _next_try(self, observations: Array, masks: Array | None) -> tuple[int, int | None]:
        """The cell and its first action that has not failed. None in a dead cell or outside."""
        cell, inside = self.grid.locate(observations[0])
        left = ~self.failed[cell] if masks is None else ~self.failed[cell] & masks[0]
        return cell, int(left.argmax()) if inside and left.any() else None
