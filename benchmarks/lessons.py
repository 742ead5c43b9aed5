"""Runs the built-in lessons, and checks each claim that their paragraphs make.

    python -m benchmarks.lessons [LESSON...]

Exits with 1 if a claim does not hold.
"""

import sys
import time
from collections.abc import Callable
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gymdeck import Client
from gymdeck.messages.experiments import Experiment
from gymdeck.messages.runs import RETURN
from tests.harness import Server

Claims = dict[str, Any]


def seeds(client: Client, lesson: Experiment, key: str) -> list[NDArray[np.float64]]:
    """For each variant, a row for each seed, from a tenth of the way to the end."""
    bands = client.curves(lesson, key, x=lesson.x, points=101, seeds=True).bands
    return [np.array([each.y[10:] for each in band.seeds], float) for band in bands]


def scores(lesson: Experiment) -> list[list[float]]:
    return [[run.value or 0 for run in group.runs] for group in lesson.summary.groups]


def classic_race(_: Client, lesson: Experiment) -> Claims:
    *simple, neural = lesson.summary.groups
    steps = np.array(scores(lesson)[:-1])
    medians = [each.solve_steps for each in lesson.summary.groups]
    return {
        "the four without gradients always solve it": all(g.solved == g.n for g in simple),
        f"mostly within 30,000 steps: medians {medians}": (steps < 30_000).mean() > 0.5,
        "the graph is first": lesson.summary.winner == 2,
        "the network needs more steps": (neural.solve_steps or np.inf) > steps.mean(1).max(),
        f"and solves only {neural.solved} of {neural.n}": neural.solved != neural.n,
        "and takes longer": all(
            (neural.solve_seconds or np.inf) > (each.solve_seconds or 0) for each in simple
        ),
    }


def double_dqn(client: Client, lesson: Experiment) -> Claims:
    plain, double = (each.mean(0).max() for each in seeds(client, lesson, "train/value"))
    return {
        f"DQN's mean value passes 100: {plain:.0f}": plain > 100,
        f"Double DQN's stays below: {double:.0f}": double < 100,
        "Double DQN does not score higher": lesson.summary.winner != 1,
    }


def no_target_network(client: Client, lesson: Experiment) -> Claims:
    held, free = (each.max(1) for each in seeds(client, lesson, "train/value"))
    high, low = (each[:, -1].mean() for each in seeds(client, lesson, RETURN))
    return {
        f"with a target network values stay below 100: {held.max():.0f}": held.max() < 100,
        f"without, {(free > 2000).sum()} seeds pass 2,000": (free > 2000).mean() > 0.5,
        f"and the return ends at {low:.0f} against {high:.0f}": low < high / 2,
        "the verdict is noise": lesson.summary.outcome == "noise",
    }


def graph_decay(client: Client, lesson: Experiment) -> Claims:
    steady, blamed = (each.mean(0) for each in seeds(client, lesson, RETURN))
    few, many = (each.mean(0) for each in seeds(client, lesson, "train/dead_cells"))
    final = fmean(scores(lesson)[1])
    return {
        f"one levels off near 500: {steady[-1]:.0f}": steady[-1] > 480,
        f"the other rises to {blamed.max():.0f}": blamed.max() > 2 * blamed[0],
        f"and falls to {blamed[-1]:.0f}": blamed[-1] < blamed.max() / 2,
        f"as dead cells mount: {many[-1]:.0f} against {few[-1]:.0f}": many[-1] > 1.5 * few[-1],
        f"its final score suffers less: {final:.0f}": final > 2 * blamed[-1],
    }


def evolution_restarts(client: Client, lesson: Experiment) -> Claims:
    restarting, steady = seeds(client, lesson, RETURN)
    low, high = restarting[:, -1].mean(), steady[:, -1].mean()
    perfect = [each.count(200) for each in scores(lesson)]
    return {
        "the two begin alike": (restarting[:, 0] == steady[:, 0]).all(),
        f"with restarts the return ends at {low:.0f} against {high:.0f}": low < high,
        f"most final policies score 200: {perfect}": min(perfect) > lesson.seeds / 2,
        "the verdict finds no difference": lesson.summary.winner is None,
    }


CHECKS: dict[str, Callable[[Client, Experiment], Claims]] = {
    "classic-race": classic_race,
    "double-dqn": double_dqn,
    "no-target-network": no_target_network,
    "graph-decay": graph_decay,
    "evolution-restarts": evolution_restarts,
}


def main(names: list[str]) -> bool:
    held = True
    with Server() as server:
        requests: dict[str, Any] = {each.id: each.request for each in server.client.lessons()}
        for name in names or CHECKS:
            began = time.monotonic()
            lesson = server.client.wait_experiment(
                server.client.launch_experiment(**requests[name])
            )
            print(f"{name}: {time.monotonic() - began:.0f} s. {lesson.summary.sentence}")
            for claim, holds in CHECKS[name](server.client, lesson).items():
                print(f"  {'holds' if holds else 'FAILS'}: {claim}")
                held &= bool(holds)
    return held


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
