"""The two peers that are driven step by step: RLtools, and Q-learning in plain NumPy."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from importlib import import_module
from typing import Any

import gymnasium
import numpy as np

from benchmarks.peers.referee import Act, Referee, Timing, median_timing

Looks = Iterator[Act]
"""Trains, and yields its policy whenever the referee is due."""


def rltools(cadence: int) -> Timing:
    """SAC on Pendulum with its defaults, but without its own evaluations."""

    def make() -> Any:
        bound = np.float32(1)
        env = gymnasium.wrappers.RescaleAction(gymnasium.make("Pendulum-v1"), -bound, bound)
        env.reset(seed=0)
        return env

    began = time.perf_counter()
    with redirect_stdout(None):
        sac = import_module("rltools").SAC(make, enable_evaluation=False)
    start_up = time.perf_counter() - began

    def train(seed: int) -> Looks:
        state = sac.State(seed)
        while not any(state.step() for _ in range(cadence)):
            yield lambda observations: [2 * state.action(each) for each in observations]

    return _time_to_solve("Pendulum-v1", train)._replace(start_up=start_up)


def plain_taxi(cadence: int) -> Timing:
    """The settings of `classic-taxi`."""

    def train(seed: int) -> Looks:
        env, rng, steps = gymnasium.make("Taxi-v4"), np.random.default_rng(seed), 0
        env.reset(seed=seed)
        values = np.zeros((500, 6))
        for episode in range(50_000):
            epsilon = 0.01 + 0.99 * math.exp(-0.01 * episode)
            state, _ = env.reset()
            for _ in range(99):
                explores = rng.random() < epsilon
                action = int(rng.integers(6) if explores else values[state].argmax())
                following, reward, terminated, _, _ = env.step(action)
                target = float(reward) + 0.5 * values[following].max() * (not terminated)
                values[state, action] += 0.5 * (target - values[state, action])
                state, steps = following, steps + 1
                if steps % cadence == 0:
                    yield lambda states: values[states].argmax(1)
                if terminated:
                    break

    return _time_to_solve("Taxi-v4", train)


def _time_to_solve(env: str, train: Callable[[int], Looks]) -> Timing:
    def solve(seed: int, cut_off: float) -> Timing:
        referee, training, began = Referee(env), 0.0, time.perf_counter()
        for act in train(seed):
            training += time.perf_counter() - began
            if referee.passes(act):
                return Timing(training, 0)
            if training > cut_off:
                break
            began = time.perf_counter()
        return Timing(math.inf, 0)

    return median_timing(solve)
