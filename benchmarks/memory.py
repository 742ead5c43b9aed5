"""Whether memory stays flat while a run is watched: python -m benchmarks.memory [MINUTES]

DQN that learns nothing plays short episodes at a set pace, and fills its replay memory in the
first minute. Its page is open in Chromium, with the live video playing. The first tenth of the
time is left out as warming up. Start, middle and end are the medians of a fifth of the rest.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import psutil

from benchmarks.browser import bare_tab
from tests.harness import Server, wait_for

SAMPLES = 120
RUN = {
    "steps": 10**8,
    "goal": None,
    "max_steps_per_second": 500,
    "compile": "never",
    "params": {"learning_rate": 0, "memory_size": 20_000, "train_every": 64, "gradient_steps": 1},
    "evaluation": {"every": 5000, "episodes": 2},
}


def sample(
    server: Server, browser: psutil.Process, tools: Callable[[str], Any]
) -> Iterator[tuple[str, float]]:
    tools("HeapProfiler.collectGarbage")
    tab = [each for each in browser.children(True) if "--type=renderer" in " ".join(each.cmdline())]
    training, *playing = server.jobs()
    for name, processes in {
        "server": [server.backend()],
        "worker": [server.worker()],
        "training job": [training],
        "playing job": playing,
        "tab": tab,
    }.items():
        yield f"{name}, resident MB", sum(each.memory_info().rss for each in processes) / 1e6
    yield "tab, script heap MB", tools("Runtime.getHeapUsage")["usedSize"] / 1e6
    yield "tab, elements", tools("Memory.getDOMCounters")["nodes"]


def main(minutes: float) -> None:
    samples = defaultdict(list)
    with Server() as server:
        run = server.client.launch("CartPole-v1", "dqn", seed=0, **RUN)
        with bare_tab(f"{server.url}/runs/{run.id}#token={server.token}") as (browser, tools):
            wait_for(lambda: len(server.jobs()) == 2)  # the trainer and the tab's player
            began = time.monotonic()
            for due in np.linspace(minutes / 10, minutes, SAMPLES):
                time.sleep(max(began + 60 * due - time.monotonic(), 0))
                for name, value in sample(server, browser, tools):
                    samples[name].append(((time.monotonic() - began) / 60, value))
        run = server.client.run(run)
    print(f"{minutes:g} minutes, {run.steps:,} steps, {run.episodes:,} episodes; {run.status}\n")
    print("| what | start | middle | end | slope per minute |\n| --- | ---: | ---: | ---: | ---: |")
    for name, pairs in samples.items():
        times, values = np.transpose(pairs)
        fifths = " | ".join(f"{np.median(part):,.1f}" for part in np.array_split(values, 5)[::2])
        print(f"| {name} | {fifths} | {np.polyfit(times, values, 1)[0]:+.2f} |")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 20)
