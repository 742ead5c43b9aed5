"""Whether memory stays flat while a run is watched: python -m benchmarks.memory [MINUTES]

DQN that learns nothing plays short episodes at a set pace, and fills its replay memory in the
first minute. Its page is open in Chromium, with the live video playing. The first tenth of the
time is left out as warming up. Start, middle and end are the medians of a fifth of the rest.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import psutil
from playwright.sync_api import Browser, CDPSession

from benchmarks.browser import chromium, signed_in
from tests.harness import Server

SAMPLES = 120
RUN = {
    "steps": 10**8,
    "goal": None,
    "max_steps_per_second": 500,
    "compile": "never",
    "params": {"learning_rate": 0, "memory_size": 20_000, "train_every": 64, "gradient_steps": 1},
    "evaluation": {"every": 5000, "episodes": 2},
}


def renderers(browser: Browser) -> list[psutil.Process]:
    listed = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return [psutil.Process(each["id"]) for each in listed if each["type"] == "renderer"]


def sample(
    server: Server, tab: list[psutil.Process], tools: CDPSession
) -> Iterator[tuple[str, float]]:
    tools.send("HeapProfiler.collectGarbage")
    training, *playing = server.jobs()
    for name, processes in {
        "server": [server.backend()],
        "worker": [server.worker()],
        "training job": [training],
        "playing job": playing,
        "tab": tab,
    }.items():
        yield f"{name}, resident MB", sum(each.memory_info().rss for each in processes) / 1e6
    yield "tab, script heap MB", tools.send("Runtime.getHeapUsage")["usedSize"] / 1e6
    yield "tab, elements", tools.send("Memory.getDOMCounters")["nodes"]


def main(minutes: float) -> None:
    samples = defaultdict(list)
    with Server() as server, chromium() as browser:
        run = server.client.launch("CartPole-v1", "dqn", seed=0, **RUN)
        page = signed_in(browser, server, f"/runs/{run.id}")
        page.locator('[aria-label="Player"] canvas').first.wait_for()
        tab, tools = renderers(browser), page.context.new_cdp_session(page)
        began = time.monotonic()
        for due in np.linspace(minutes / 10, minutes, SAMPLES):
            page.wait_for_timeout(1000 * max(began + 60 * due - time.monotonic(), 0))
            for name, value in sample(server, tab, tools):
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
