"""Kills jobs, the worker and the server at random moments while runs train, then checks that each
run has finished with exactly the results of one that was left alone.

    python -m benchmarks.kills [--kills 100] [--seed 0]
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import psutil

from gymdeck import GymdeckError
from gymdeck.messages.runs import Run
from tests.algorithms import PARAMS
from tests.durability.runs import results, small
from tests.harness import Server, is_alive, wait_for

SLOTS = 4
STEPS, PACE = 4000, 250
MEAN_SECONDS_BETWEEN = 1.2
# Above all jobs, as they come back at once. After the worker's death, Python loads torch again.
TARGETS = {"job": 60, "backend": 22, "worker": 14, "everything": 4}


def answer(call: Callable[[], object]) -> object:
    """Asks again while the backend is away."""

    def attempt() -> list[object] | None:
        try:
            return [call()]
        except GymdeckError as error:
            if error.status not in (None, 503):
                raise
            return None

    return wait_for(attempt, 120)[0]


def keep_busy(server: Server, runs: list[Run]) -> None:
    """Until all slots are taken, and at least one run is past its start."""

    def is_busy() -> bool:
        active = [run for run in server.client.runs(limit=1000).runs if run.status != "finished"]
        if failed := [run for run in active if run.status not in ("queued", "running")]:
            sys.exit(f"Run {failed[0].id} is {failed[0].status}: {failed[0].error}")
        for _ in range(SLOTS - len(active)):
            request = small(list(PARAMS)[len(runs) % len(PARAMS)], steps=STEPS, seed=len(runs))
            runs.append(server.client.launch(**request, max_steps_per_second=PACE))
        return bool(server.jobs()) and any(run.activity == "Training" for run in active)

    wait_for(lambda: answer(is_busy), 120)


def strike(server: Server, target: str, dice: random.Random) -> None:
    if target == "job":
        victims = [dice.choice(wait_for(server.jobs))]
    elif target == "everything":
        victims = [psutil.Process(server.process.pid), *server.processes()]
    else:
        victims = [server.backend() if target == "backend" else server.worker()]
    for victim in victims:
        with suppress(psutil.NoSuchProcess):
            victim.kill()
    wait_for(lambda: not any(map(is_alive, victims)))
    if target == "everything":
        server.process.wait()
        server.start()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    dice, began = random.Random(options.seed), time.monotonic()
    targets = dice.choices(list(TARGETS), list(TARGETS.values()), k=options.kills)
    runs: list[Run] = []
    seen: set[psutil.Process] = set()

    with Server("--slots", str(SLOTS)) as server:
        for number, target in enumerate(targets, 1):
            keep_busy(server, runs)
            time.sleep(dice.expovariate(1 / MEAN_SECONDS_BETWEEN))
            seen.update(server.processes())
            strike(server, target, dice)
            print(f"{number:4} {time.monotonic() - began:5.0f} s  {target}", flush=True)

        client = server.client
        wait_for(server.is_ready)
        for run in runs:
            client.update(run, max_steps_per_second=None)
        alone = [
            client.launch(**run.spec.model_dump() | {"max_steps_per_second": None}) for run in runs
        ]
        pairs = zip(runs, alone, strict=True)
        different = [run.id for run, twin in pairs if results(client, run) != results(client, twin)]
        setbacks = sum("goes on from" in line.text for run in runs for line in client.log(run))
        episodes = sum(client.run(run).episodes for run in runs)
        orphans = set(filter(is_alive, seen)) - set(server.processes())

    print(f"Kills: {dict(Counter(targets))}, in {time.monotonic() - began:.0f} s.")
    print(f"{len(runs)} runs finished, with {episodes:,} episodes and {setbacks} recoveries.")
    print(f"Different from a run left alone: {len(different)}. Orphaned processes: {len(orphans)}.")
    sys.exit(bool(different or orphans))


if __name__ == "__main__":
    main()
