"""A directed graph over grid cells, whose edges count where each action has led."""

from typing import Any

import numpy as np
from pydantic import Field

from gymdeck_worker.arrays import Array
from gymdeck_worker.learning.policies import TablePolicy
from gymdeck_worker.learning.tabular import GridParams, SurvivalAgent
from gymdeck_worker.learning.task import Metrics, Moves, Task, Transitions

SUCCESSORS = 10
"""The most cells that one action's edges lead to."""


class GraphParams(GridParams):
    failure_value: float = Field(-5, lt=1)
    """What failing is worth. Cells start at 1, and never rise above it."""
    threshold: float = 1
    """An untried action is passed over only for one that scores above this."""
    bonus: float = Field(0, ge=0)
    """Added to a cell's value whenever it is set, which slowly forgives old failures."""


class Graph(SurvivalAgent[GraphParams]):
    """Counts where each action leads from each cell of a grid, and steers away from the cells
    that end in failure. For balancing tasks."""

    id = "graph"
    title = "Graph"
    Params = GraphParams
    entries_per_action = SUCCESSORS
    saved = ["values", "failures", "successors", "counts"]
    metrics = {"visited_cells": "Cells in which an action has been tried."}

    def __init__(self, task: Task, params: GraphParams, rng: np.random.Generator) -> None:
        super().__init__(task, params, rng)
        edges = (self.grid.cells, task.actions.size)
        self.values = np.ones(self.grid.cells)
        self.failures = np.zeros(edges, np.int64)
        self.successors = np.zeros((*edges, SUCCESSORS), np.int32)
        self.counts = np.zeros((*edges, SUCCESSORS), np.int64)

    def policy(self) -> TablePolicy:
        scores, tried = self._scores(slice(None))
        # As in training, an untried action ranks with the threshold.
        scores = np.where(tried, scores, self.params.threshold - 1e-9)
        return TablePolicy(self.grid, scores, np.asarray(tried.any(1)))

    def knowledge(self) -> dict[str, Any]:
        """The edges, for maps: rows of cell, action, successor (-1 for failure) and count."""
        led, failed = np.nonzero(self.counts), np.nonzero(self.failures)
        edges = [
            np.stack([*led[:2], self.successors[led], self.counts[led]], 1),
            np.stack([*failed, np.full(len(failed[0]), -1), self.failures[failed]], 1),
        ]
        return {"edges": np.concatenate(edges)}

    def explore(self, observations: Array, masks: Array | None) -> Moves:
        self._cell, inside = self.grid.locate(observations[0])
        if not inside:
            return Moves(np.zeros(1, np.int64), give_up=np.ones(1, bool))
        scores, tried = self._scores(self._cell)
        allowed = True if masks is None else masks[0]
        scores, untried = np.where(tried & allowed, scores, -np.inf), ~tried & allowed
        if not untried.any():
            self.values[self._cell] = min(1, scores.max() + self.params.bonus)
        elif scores.max() <= self.params.threshold:
            scores = untried
        return Moves(np.array([self.pick_best(scores.tolist())]))

    def learn(self, step: Transitions) -> Metrics:
        edge = (self._cell, step.actions[0])
        cell, inside = self.grid.locate(step.next_observations[0])
        if step.terminated[0] or not inside:
            self.failures[edge] += 1
        else:
            free_or_same = (self.counts[edge] == 0) | (self.successors[edge] == cell)
            if free_or_same.any():
                slot = (*edge, free_or_same.argmax())
                self.successors[slot] = cell
                self.counts[slot] += 1
            if not step.truncated[0]:
                return {}
        return {"visited_cells": int((self.failures + self.counts[..., 0]).any(1).sum())}

    def _scores(self, cells: int | slice) -> tuple[Array, Array]:
        """For each action: the mean value of its outcomes, and whether it has had any."""
        counts, failures = self.counts[cells], self.failures[cells]
        total = (counts * self.values[self.successors[cells]]).sum(-1)
        tries = counts.sum(-1) + failures
        return (total + failures * self.params.failure_value) / np.maximum(tries, 1), tries > 0
