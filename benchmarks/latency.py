"""How soon a run and its video appear, and what watching costs: python -m benchmarks.latency

Needs Linux, and two idle cores.
"""

import os
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from statistics import median

import psutil

from gymdeck import Client
from gymdeck.messages.runs import Run
from tests.harness import Server, wait_for

CORES = sorted(os.sched_getaffinity(0))
TRIES = 10
WINDOWS = 5
WINDOW_SECONDS = 5


def first_episode(client: Client, algorithm: str, seed: int) -> tuple[float, Run]:
    began = time.perf_counter()
    run = client.launch("CartPole-v1", algorithm, seed=seed)
    with closing(client.events(run)) as events:
        next(event for event in events if event.type == "episodes" and event.episodes)
        return time.perf_counter() - began, run


def first_frame(client: Client, run: Run) -> float:
    began = time.perf_counter()
    with closing(client.frames(run)) as frames:
        next(jpeg for _, jpeg in frames if jpeg)
        return time.perf_counter() - began


def window(client: Client, run: Run, watched: bool) -> tuple[float, float]:
    """Steps and frames per second."""
    with closing(client.frames(run, snapshot="live")) as frames:
        if watched:
            next(frames)
        before, began, shown = client.run(run), time.perf_counter(), 0
        while (seconds := time.perf_counter() - began) < WINDOW_SECONDS:
            if watched:
                shown += next(frames)[1] is not None
            else:
                time.sleep(0.05)
        after = client.run(run)
    return (after.steps - before.steps) / (after.seconds - before.seconds), shown / seconds


def give_training_a_core(server: Server) -> None:
    (trainer,) = wait_for(server.jobs)
    own, *others = CORES
    for process in (psutil.Process(), *server.processes()):
        with suppress(psutil.NoSuchProcess):
            for thread in process.threads():
                os.sched_setaffinity(thread.id, [own] if process == trainer else others)


def report(server: Server) -> Iterator[str]:
    client = server.client

    def times(values: list[float]) -> str:
        return f"median {1000 * median(values):.0f} ms, slowest {1000 * max(values):.0f} ms"

    for algorithm in ("ppo", "dqn"):
        episodes, frames = [], []
        for seed in range(TRIES):
            seconds, run = first_episode(client, algorithm, seed)
            episodes.append(seconds)
            frames.append(first_frame(client, client.wait(run)))
        yield f"{algorithm}: POST to the first episode in a viewer | {times(episodes)}"
        yield f"{algorithm}: opening the player to its first frame | {times(frames)}"

    # Short episodes are the harder case, as the player rests after each.
    for name, params in (("an untrained", {"learning_rate": 0}), ("a learning", {})):
        endless = {"steps": 10**9, "goal": None, "evaluation": {"every": 10**9}}
        run = client.launch("CartPole-v1", "ppo", seed=0, params=params, **endless)
        wait_for(lambda run=run: client.run(run).steps > 50_000)  # type: ignore[misc]
        give_training_a_core(server)
        alone, watched = zip(
            *((window(client, run, False), window(client, run, True)) for _ in range(WINDOWS)),
            strict=True,
        )
        client.delete(run)
        full, kept = (median(steps for steps, _ in each) for each in (alone, watched))
        fewest = min(frames for _, frames in watched)
        yield f"live video of {name} policy | at least {fewest:.0f} frames/s"
        yield f"training meanwhile | {kept:,.0f} of {full:,.0f} steps/s, or {kept / full:.0%}"


def main() -> None:
    print("| what | measured |\n| --- | --- |")
    with Server() as server:
        for line in report(server):
            print(f"| {line} |", flush=True)


if __name__ == "__main__":
    main()
