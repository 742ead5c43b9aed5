"""Times one gradient update in each way that it can run: python -m benchmarks.updates

Each figure includes sampling the batch and moving it to the device.
"""

import time
from contextlib import closing, nullcontext
from statistics import median
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from gymdeck_worker.algorithms import ALGORITHMS
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.environments.groups import LocalGroup
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.jobs.resolve import resolve
from gymdeck_worker.learning.tape import Tape
from gymdeck_worker.learning.updates import Engine
from gymdeck_worker.training.copies import Copies
from gymdeck_worker.training.setup import task_of

PIXELS = [{"name": "action_table"}, {"name": "grey"}, {"name": "frame_stack", "frames": 4}]
CASES: dict[str, tuple[str, str, dict[str, Any], list[Any]]] = {
    "DQN, 64×64, batch 64": ("CartPole-v1", "dqn", {"hidden": [64, 64], "batch_size": 64}, []),
    "SAC, 64×64, batch 128": ("Pendulum-v1", "sac", {"hidden": [64, 64]}, []),
    "SAC, 256×256, batch 256": ("Pendulum-v1", "sac", {"hidden": [256] * 2, "batch_size": 256}, []),
    "DQN, 4×96×96 pixels, batch 32": ("CarRacing-v3", "dqn", {}, PIXELS),
}
WARM_UP = 100
UPDATES = 20


def milliseconds(case: str, engine: Engine) -> float:
    env, name, params, wrappers = CASES[case]
    params = params | {"learning_starts": WARM_UP, "train_every": 1, "gradient_steps": UPDATES}
    spec = resolve({"env": env, "algorithm": name, "params": params, "wrappers": wrappers}).spec
    recipe, algorithm = Recipe.for_training(spec), ALGORITHMS[name]
    with closing(Arena(recipe, "features", masked=False)) as arena:
        task = task_of(arena, recipe, "features", engine=engine)
        agent = algorithm(task, algorithm.Params(**spec.params), np.random.default_rng(0))
        copies = Copies(LocalGroup(lambda: arena, 1), task, 1, seed=0)
        copies.start()
        times = []
        for _ in range(WARM_UP + 15):
            step, _ = copies.step(agent.explore(copies.observations, None))
            assert step
            task.clock.advance(1, 0)
            began = time.perf_counter()
            agent.learn(step)
            times.append(time.perf_counter() - began)
    return 1000 * median(times[WARM_UP:]) / UPDATES


def main() -> None:
    torch.set_num_threads(1)
    torch.backends.cudnn.deterministic = True
    ways = {"CPU eager": Engine(), "CPU tape": Engine(), "CPU compiled": Engine(compiled=True)}
    if torch.cuda.is_available():
        ways |= {"CUDA eager": Engine("cuda"), "CUDA graph": Engine("cuda", compiled=True)}
    print("| ms per update |", " | ".join(ways), "|")
    print("| --- |" + " ---: |" * len(ways))
    for case in CASES:
        cells = []
        for way, engine in ways.items():
            with patch.object(Tape, "playable", False) if way == "CPU eager" else nullcontext():
                cells.append(f"{milliseconds(case, engine):.2f}")
        print(f"| {case} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
