"""The copies of the environment that a run trains in, and the episodes open in them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gymdeck_worker.environments.arena import Outcome, Result
from gymdeck_worker.environments.groups import Group
from gymdeck_worker.learning.state import Stateful
from gymdeck_worker.learning.task import Moves, Task, Transitions
from gymdeck_worker.training.seeds import Seeds

_LONGEST_REPLAY = 50_000


class Copies(Stateful):
    """A simulator's state cannot be saved in general. So a checkpoint holds each open episode's
    seed and actions, and `replay` plays them again."""

    saved = ["_seeds", "_episode_seeds", "observations"]

    def __init__(self, group: Group, task: Task, count: int, seed: int) -> None:
        self._group, self._task, self._all = group, task, list(range(count))
        self._seeds = Seeds(seed, "training")
        self._episode_seeds = [0] * count
        self._actions: list[list[Any]] = [[] for _ in range(count)]
        self._first = np.ones(count, bool)
        self.observations = np.zeros((count, *task.observations.shape), task.observations.dtype)
        self.masks = np.ones((count, task.actions.size), bool) if task.masked else None

    def start(self, episodes_before: int = 0) -> None:
        self._seeds.drawn = max(self._seeds.drawn, episodes_before)
        for copy in self._all:
            self._begin(copy, self._seeds.draw())

    def step(self, moves: Moves) -> tuple[Transitions | None, list[Result]]:
        """The transitions of the copies that moved, and the episodes that ended."""
        copies: list[int] = self._all
        rows: slice | list[int] = slice(None)
        results = []
        if moves.idle is not None or moves.give_up is not None:
            still = np.zeros(len(copies), bool) if moves.idle is None else moves.idle.copy()
            for copy in () if moves.give_up is None else np.flatnonzero(moves.give_up).tolist():
                still[copy] = True
                results.append(self._group.result(copy))
                self._begin(copy, self._seeds.draw())
            rows = copies = np.flatnonzero(~still).tolist()
            if not copies:
                if not results:
                    raise ValueError("The algorithm left every copy idle.")
                return None, results

        actions = np.array(moves.actions[rows], self._task.actions.dtype)
        outcomes = self._group.step(copies, actions)
        observations, masks, rewards, terminated, truncated, ended = zip(*outcomes, strict=True)
        step = Transitions(
            copies,
            self._first[rows].copy(),
            self.observations[rows],
            actions,
            np.array(rewards, np.float32),
            np.array(observations),
            None if self.masks is None else np.array(masks),
            np.array(terminated, bool),
            np.array(truncated, bool),
        )
        # A new array, as the agent may keep the one that it was shown.
        self.observations = self.observations.copy()
        self.observations[rows], self._first[rows] = step.next_observations, False
        if self.masks is not None:
            self.masks = self.masks.copy()
            self.masks[rows] = step.next_masks
        for copy, action, result in zip(copies, actions.tolist(), ended, strict=True):
            if result:
                results.append(result)
                self._begin(copy, self._seeds.draw())
            elif len(self._actions[copy]) < _LONGEST_REPLAY:
                self._actions[copy].append(action)
        return step, results

    def state(self, prefix: str = "") -> dict[str, Any]:
        dtype = self._task.actions.dtype
        taken = {
            f"{prefix}actions.{i}": np.array(each, dtype) for i, each in enumerate(self._actions)
        }
        return super().state(prefix) | taken

    def restore(self, state: Mapping[str, Any], prefix: str = "") -> None:
        super().restore(state, prefix)
        self._actions = [list(state[f"{prefix}actions.{copy}"]) for copy in self._all]

    def replay(self) -> bool:
        """Brings restored copies back to where they were. One that arrives elsewhere starts a new
        episode instead, and then the answer is False."""
        expected, exact = self.observations.copy(), True
        for copy in self._all:
            actions = self._actions[copy]
            outcome = self._begin(copy, self._episode_seeds[copy])
            whole = len(actions) < _LONGEST_REPLAY
            for action in actions if whole else ():
                (outcome,) = self._group.step([copy], np.array([action], self._task.actions.dtype))
                if outcome.result:
                    break
            if whole and not outcome.result and np.array_equal(outcome.observation, expected[copy]):
                self._show(copy, outcome)
                self._actions[copy], self._first[copy] = actions, not actions
            else:
                self._begin(copy, self._seeds.draw())
                exact = False
        return exact

    def _begin(self, copy: int, seed: int) -> Outcome:
        outcome = self._group.reset(copy, seed)
        self._episode_seeds[copy], self._actions[copy], self._first[copy] = seed, [], True
        self._show(copy, outcome)
        return outcome

    def _show(self, copy: int, outcome: Outcome) -> None:
        self.observations[copy] = outcome.observation
        if self.masks is not None:
            self.masks[copy] = outcome.mask
