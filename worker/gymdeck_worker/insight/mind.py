"""A snapshot, with what its agent knew beside the policy."""

from typing import Any, Literal

import numpy as np

from gymdeck.messages.insight import Edge
from gymdeck.messages.spec import RunSpec
from gymdeck_worker.algorithms.graph import Graph
from gymdeck_worker.algorithms.graph_simple import SimpleGraph
from gymdeck_worker.algorithms.q_learning import QLearning
from gymdeck_worker.arrays import Array
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.learning.agent import ALGORITHMS, Agent
from gymdeck_worker.learning.grid import Grid
from gymdeck_worker.learning.policies import TablePolicy
from gymdeck_worker.learning.task import Opinion, Survey, Task
from gymdeck_worker.snapshots import TrainedPolicy, knowledge_in


class Mind:
    """Takes observations as coordinates, whichever view its policy has."""

    def __init__(self, spec: RunSpec, snapshot: bytes) -> None:
        self.spec, self.trained = spec, TrainedPolicy.from_bytes(snapshot)
        self._algorithm = ALGORITHMS[spec.algorithm]
        self._knowledge = knowledge_in(snapshot)
        policy = self.trained.policy
        self._table = policy.contents() if isinstance(policy, TablePolicy) else {}
        self.grid = Grid(**self._table["grid"]) if self._table else None
        self._agent = self._revive() if self._algorithm.explain is not Agent.explain else None

    def opinion(self, coordinates: Array, masks: Array | None) -> Opinion:
        rows, policy = self.trained.observations.from_coordinates(coordinates), self.trained.policy
        if self._agent:
            return self._agent.explain(rows, masks)
        if not isinstance(policy, TablePolicy):
            return Opinion()
        scores = policy.scores(rows)
        if not issubclass(self._algorithm, QLearning):
            return Opinion(None, scores)
        allowed = scores if masks is None else np.where(masks, scores, -np.inf)
        return Opinion(allowed.max(1), scores, "value")

    def standing(self, observation: Array) -> Literal["open", "unvisited", "dead"]:
        """Of a graph's cell. In a dead one, failure is likelier than not whatever is done."""
        if not self.grid or not issubclass(self._algorithm, Graph | SimpleGraph):
            return "open"
        cell, _ = self.grid.locate(observation)
        failure = self.spec.params.get("failure_value")
        hopeless = (1 + failure) / 2 if isinstance(failure, int | float) else 0
        if self._table["values"][cell].max() <= hopeless:
            return "dead"
        return "open" if self._table["known"][cell] else "unvisited"

    def edges(self, observation: Array) -> list[Edge]:
        if not self.grid:
            return []
        (cell, _), buckets = self.grid.locate(observation), self.grid.buckets
        if issubclass(self._algorithm, SimpleGraph):
            failed = np.flatnonzero(self._table["values"][cell] == 0).tolist()
            return [Edge(action=action, to=None, count=1) for action in failed]
        rows = self._knowledge.get("edges", np.zeros((0, 4), int))
        return [
            Edge(
                action=action,
                to=None if to < 0 else [int(n) for n in np.unravel_index(to, buckets)],
                count=count,
            )
            for _, action, to, count in rows[rows[:, 0] == cell].tolist()
        ]

    def _revive(self) -> Agent[Any] | None:
        trained, algorithm = self.trained, self._algorithm
        stack = Recipe.for_training(self.spec).stack if trained.observations.image else 1
        task = Task(trained.observations, trained.actions, _no_survey, trained.masked, stack)
        params = algorithm.Params.model_validate(self.spec.params)
        agent = algorithm(task, params, np.random.default_rng(0))
        # A fork's earlier snapshots may lack its critics, and new ones would give random numbers.
        for name, ours in agent.knowledge().items():
            if name not in self._knowledge or np.shape(ours) != np.shape(self._knowledge[name]):
                return None
        agent.adopt(trained.policy)
        agent.recall(self._knowledge)
        return agent


def _no_survey() -> Survey:
    raise RuntimeError("An agent may use the survey only to choose its defaults.")


def finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
