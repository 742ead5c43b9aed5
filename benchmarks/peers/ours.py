"""Gymdeck through its public API, with every episode, metric and snapshot recorded."""

import math
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.peers.referee import Act, Referee, Timing, median_timing
from gymdeck import Client
from gymdeck.messages.runs import Run
from gymdeck_worker import load_policy


def steps_per_second(client: Client, request: dict[str, Any], window: tuple[int, int]) -> float:
    run = _train(client, request, 0, *window)
    seconds = {each.step: each.seconds for each in client.snapshots(run)}
    return (window[1] - window[0]) / (seconds[window[1]] - seconds[window[0]])


def time_to_solve(client: Client, request: dict[str, Any], cadence: int) -> Timing:
    """The referee sees the snapshots afterwards, and the run is extended until one passes. A
    short run comes first, which fills the compiler's cache."""
    budget = client.plan(**request).spec.steps or 0
    _train(client, request, 0, cadence, 4 * cadence)

    def solve(seed: int, cut_off: float) -> Timing:
        referee, began = Referee(request["env"]), time.perf_counter()
        run = _train(client, request, seed, cadence, 16 * cadence)
        start_up, seen = time.perf_counter() - began - run.seconds, 1
        while True:
            for snapshot in client.snapshots(run)[seen:]:
                seen += 1
                if referee.passes(_policy(client, run, snapshot.id)):
                    return Timing(snapshot.seconds, start_up)
            if run.steps >= budget or run.seconds > cut_off:
                return Timing(math.inf, start_up)
            run = client.wait(client.resume(run, steps=min(budget, 2 * run.steps)))

    return median_timing(solve)


def _train(client: Client, request: dict[str, Any], seed: int, cadence: int, steps: int) -> Run:
    # The plan has settled the schedules on the whole budget, so a shorter one changes nothing.
    spec = client.plan(**request, seed=seed).spec.model_dump(mode="json")
    only_snapshots = {"every": cadence, "episodes": 1, "test_episodes": 1, "max_steps": 1}
    spec |= {"steps": steps, "goal": None, "stop_when_solved": False, "evaluation": only_snapshots}
    run = client.wait(client.launch(**spec))
    assert run.status == "finished", run.error
    return run


def _policy(client: Client, run: Run, snapshot: int) -> Act:
    with TemporaryDirectory() as folder:
        policy = load_policy(client.download_snapshot(run, Path(folder, "p"), snapshot=snapshot))
    return lambda observations: [policy.act(each) for each in observations]
