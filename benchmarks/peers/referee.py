"""The one evaluator that judges every library. Its time counts for nobody."""

import math
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, NamedTuple

import gymnasium
import numpy as np

GOALS = {"CartPole-v1": 475, "LunarLander-v3": 200, "Pendulum-v1": -200, "Taxi-v4": 7.5}
SEEDS = range(5)

Act = Callable[[Any], Iterable[Any]]
"""From an array of observations to an action for each."""


class Timing(NamedTuple):
    training: float
    """Seconds. Infinite for a run that used up its budget, or was cut off."""
    start_up: float
    """Seconds of importing, building and compiling."""


class Referee:
    def __init__(self, env: str) -> None:
        self._envs = [gymnasium.make(env, disable_env_checker=True) for _ in range(10)]
        self._goal, self._seeds = GOALS[env], count(1_000_000)

    def passes(self, act: Act) -> bool:
        """Whether it reaches the goal over 10 episodes, and then over 100 fresh ones."""
        return self._mean(act, 1) >= self._goal and self._mean(act, 10) >= self._goal

    def _mean(self, act: Act, rounds: int) -> float:
        total = 0.0
        for _ in range(rounds):
            playing = {env: env.reset(seed=next(self._seeds))[0] for env in self._envs}
            while playing:
                actions = act(np.array(list(playing.values())))
                for env, action in zip(list(playing), actions, strict=True):
                    playing[env], reward, terminated, truncated, _ = env.step(action)
                    total += float(reward)
                    if terminated or truncated:
                        del playing[env]
        return total / (rounds * len(self._envs))


def median_timing(solve: Callable[[int, float], Timing]) -> Timing:
    """`solve` takes a seed, and the seconds after which its run can no longer move the median.
    The start-up is the first run's, as later ones find their libraries loaded."""
    middle, timings = len(SEEDS) // 2, list[Timing]()

    def middle_so_far() -> float:
        return sorted([each.training for each in timings] + [math.inf] * len(SEEDS))[middle]

    for seed in SEEDS:
        timings.append(solve(seed, middle_so_far()))
    return Timing(middle_so_far(), timings[0].start_up)
