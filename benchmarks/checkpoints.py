"""What checkpoints cost a run with a pixel replay memory, and how long it takes to stop and resume.

    python -m benchmarks.checkpoints [noise] [car-racing]

Shares are of the trainer's CPU time, which other work on the machine hardly changes. The jobs
import this file, and it then times their saves.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
import psutil
from gymnasium.spaces import Box, Discrete

from gymdeck.messages.runs import Moment, Run
from gymdeck_worker.environments.wrappers import Step
from gymdeck_worker.training.checkpoints import Checkpoints

if TYPE_CHECKING:
    from tests.harness import Server

RUNS: dict[str, dict[str, Any]] = {
    # 3 GB of memory, filled as fast as a learning DQN can.
    "noise": {
        "env": "Noise-v0",
        "steps": 110_000,
        "params": {"memory_size": 110_000, "train_every": 16},
    },
    "car-racing": {
        "env": "TimedCarRacing-v0",
        "steps": 6000,
        "params": {"memory_size": 110_000},
    },
}
REPORT = "checkpoint-cost "


class Noise(gymnasium.Env[Any, Any]):
    """Pictures of CarRacing's size that cost next to nothing."""

    observation_space = Box(0, 255, (96, 96, 3), np.uint8)
    action_space = Discrete(5)

    def __init__(self) -> None:
        self.pictures = np.random.default_rng(0).integers(0, 256, (16, 96, 96, 3), np.uint8)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        return self.pictures[0], {}

    def step(self, action: Any) -> Step:
        return self.pictures[self.np_random.integers(16)], 0.0, False, False, {}


def time_saves() -> None:
    save, spent = Checkpoints.save, {"saving": 0.0, "blocked": 0.0}
    began = time.monotonic()

    def timed(self: Checkpoints, now: Moment) -> None:
        wall, cpu = time.monotonic(), time.thread_time()
        save(self, now)
        spent["saving"] += time.thread_time() - cpu
        spent["blocked"] += time.monotonic() - wall
        # The other threads do little else than send what was saved.
        sending = time.process_time() - time.thread_time()
        totals = {"sending": sending, "cpu": time.process_time(), "wall": time.monotonic() - began}
        print(REPORT + json.dumps(spent | totals))

    Checkpoints.save = timed  # type: ignore[method-assign]


def measure(server: "Server", name: str) -> None:
    client, backend = server.client, server.backend()
    request: dict[str, Any] = RUNS[name] | {
        "preset": "defaults",
        "seed": 0,
        "goal": None,
        "device": "cpu",
    }
    once = {"every": 10**9, "episodes": 1, "test_episodes": 1, "max_steps": 10}
    backend_before = sum(backend.cpu_times()[:2])
    run = client.launch(algorithm="dqn", evaluation=once, **request)
    peaks = {"trainer": 0, "backend": 0}

    def watch_until(condition: Callable[[Run], bool]) -> Run:
        while not condition(current := client.run(run)):
            assert current.status != "failed", current.traceback
            for process in server.processes():
                with suppress(psutil.NoSuchProcess):
                    kind = "backend" if process == backend else "trainer"
                    peaks[kind] = max(peaks[kind], process.memory_info().rss)
            time.sleep(0.25)
        return current

    done = watch_until(lambda run: run.status == "finished")
    backend_cpu = sum(backend.cpu_times()[:2]) - backend_before
    printed = "\n".join(line.text for line in client.log(run))
    cost = json.loads(printed.rpartition(REPORT)[2].splitlines()[0])

    began = time.monotonic()
    client.resume(run, steps=10**7)
    watch_until(lambda run: run.steps > done.steps)
    resumed = time.monotonic()
    client.stop(run)
    stopped = time.monotonic()
    client.delete(run)

    print(f"{name}: {done.steps / cost['cpu']:,.0f} steps a CPU second", end=", ")
    print(f"{done.disk_bytes / 1e9:.2f} GB on disk")
    print(
        f"  saving and sending: {(cost['saving'] + cost['sending']) / cost['cpu']:.1%} of CPU time"
    )
    print(f"  training held up: {cost['blocked'] / cost['wall']:.1%} of wall time")
    print(f"  the backend, for all it does: {backend_cpu / cost['cpu']:.1%} as much CPU time")
    print(f"  peak memory: trainer {peaks['trainer'] / 1e9:.2f} GB", end=", ")
    print(f"backend {peaks['backend'] / 1e9:.2f} GB")
    print(f"  resume {resumed - began:.1f} s, stop {stopped - resumed:.1f} s", flush=True)


if __name__ == "__main__":
    from tests.harness import Server

    with Server("--slots", "1", "--import", Path(__file__)) as server:
        for name in sys.argv[1:] or RUNS:
            measure(server, name)
else:
    gymnasium.register("Noise-v0", f"{__name__}:Noise", max_episode_steps=1000)
    gymnasium.register(
        "TimedCarRacing-v0",
        "gymnasium.envs.box2d.car_racing:CarRacing",
        max_episode_steps=1000,
        kwargs={"continuous": False},
    )
    time_saves()
