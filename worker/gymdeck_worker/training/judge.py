"""Decides which snapshot is best, when a task is solved, and what a run scores."""

import math
from copy import copy
from statistics import fmean, stdev

import numpy as np

from gymdeck.messages.runs import Moment
from gymdeck.messages.spec import RunSpec
from gymdeck_worker.learning.policies import Policy
from gymdeck_worker.learning.state import Stateful
from gymdeck_worker.snapshots import TrainedPolicy
from gymdeck_worker.training.evaluation import Evaluator, Trial
from gymdeck_worker.training.seeds import Seeds

RECENT = 100


class Judge(Stateful):
    saved = ["_seeds", "_returns", "_streak", "_solved", "_best_mean", "_best"]

    def __init__(self, spec: RunSpec, evaluator: Evaluator) -> None:
        self._spec, self._evaluator = spec, evaluator
        self._seeds = Seeds(spec.seed, "selection")
        self._window = spec.goal.episodes if spec.goal and spec.goal.source == "training" else 0
        self._returns: list[float] = []
        self._streak = 0
        self._solved: dict[str, float] | None = None
        self._best_mean = -math.inf
        self._best = np.zeros(0, np.uint8)

    @property
    def solved(self) -> Moment | None:
        return Moment.model_validate(self._solved) if self._solved else None

    @property
    def recent_return(self) -> float | None:
        return fmean(self._returns[-RECENT:]) if self._returns else None

    @property
    def satisfied(self) -> bool:
        """The run has done what it was asked to, whatever is left of its budget."""
        streak = self._spec.stop_after_streak
        if streak and self._streak >= streak.episodes:
            return True
        return self._spec.stop_when_solved and self._solved is not None

    def forget(self) -> None:
        """For a fork with another task, of which earlier returns say nothing."""
        self._returns, self._streak, self._solved, self._best_mean = [], 0, None, -math.inf

    def count_episode(self, total: float, step: int, episode: int, seconds: float) -> None:
        goal, streak = self._spec.goal, self._spec.stop_after_streak
        self._returns.append(total)
        del self._returns[: -max(RECENT, self._window)]
        self._streak = self._streak + 1 if streak and total >= streak.value else 0
        full = goal and not self._solved and 0 < self._window <= len(self._returns)
        if goal and full and fmean(self._returns[-self._window :]) >= goal.value:
            self._solved = {"step": step, "episode": episode, "seconds": seconds}

    def evaluate(self, policy: Policy, snapshot: bytes, now: Moment) -> tuple[Trial, bool]:
        """The evaluation, and whether this snapshot is now the best. If it is interrupted, it
        leaves no trace."""
        goal, plan = self._spec.goal, self._spec.evaluation
        seeds = copy(self._seeds)
        trial = self._evaluator.play(policy, [seeds.draw() for _ in range(plan.episodes)])
        returns, confirmed = trial.returns, False
        if goal and goal.source == "evaluation" and not self._solved and trial.mean >= goal.value:
            again = self._evaluator.play(policy, [seeds.draw() for _ in range(goal.episodes)])
            error = stdev(again.returns) / math.sqrt(goal.episodes) if goal.episodes > 1 else 0
            confirmed = again.mean - plan.margin * error >= goal.value
            returns += again.returns
        self._seeds = seeds
        if confirmed:
            self._solved = now.model_dump()
        best = confirmed or fmean(returns) > self._best_mean
        if best:
            self._best_mean, self._best = fmean(returns), np.frombuffer(snapshot, np.uint8)
        return trial, best

    def scores(self, last: bytes) -> tuple[float, float]:
        """Of the best snapshot and of the last, on episodes that had no part in any choice."""
        source = Seeds(self._spec.seed, "test")
        seeds = [source.draw() for _ in range(self._spec.evaluation.test_episodes)]
        best = self._best.tobytes()
        means = {
            snapshot: self._evaluator.play(TrainedPolicy.from_bytes(snapshot).policy, seeds).mean
            for snapshot in dict.fromkeys((best, last))
        }
        return means[best], means[last]
