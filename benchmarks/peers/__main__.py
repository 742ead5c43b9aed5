"""Times Gymdeck and its peers in turn on one core, and prints the tables in docs/performance.md.

    python -m benchmarks.peers [--core N] [equal] [solve] [rltools] [taxi]

It needs the `bench` extra and a C++ compiler, and takes about an hour.
"""

import argparse
import math
import multiprocessing
import os
import time
import timeit
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from statistics import geometric_mean
from typing import Any, TypeVar

import psutil
import torch

from benchmarks.peers import baselines, ours, scripts
from benchmarks.peers.cases import CASES, SAC_PENDULUM
from gymdeck import Client
from gymdeck_worker.learning.products import product
from tests.harness import Server

T = TypeVar("T")
LIBRARIES = ("stable_baselines3", "sbx")
COMPILED, TAPED = {"compile": "always"}, {"compile": "never"}
TAXI_CADENCE = 2000


def apart(function: Callable[..., T], *arguments: Any) -> T:
    """In a new process, so that one library's threads and imports do not meet another's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def head(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n| --- |" + " ---: |" * (len(titles) - 1))


def row(title: str, figures: Iterable[float], ratios: Iterable[float], *more: str) -> None:
    cells = [
        "never" if each == math.inf else f"{each:,.0f}" if each >= 100 else f"{each:#.3g}"
        for each in figures
    ]
    cells += [f"**{each:.1f}×**" for each in ratios]
    print(f"| {' | '.join([title, *cells, *more])} |", flush=True)


def means(blanks: int, ratios: list[list[float]]) -> None:
    cells = [f"**{geometric_mean(column):.1f}×**" for column in zip(*ratios, strict=True)]
    print(f"| geometric mean |{' |' * blanks} {' | '.join(cells)} |")


def equal(client: Client, _: float) -> None:
    square = torch.ones(1024, 1024)
    peak = 2 * 1024**3 / min(timeit.repeat(lambda: product(square, square), number=1, repeat=50))
    share = f"share of {peak / 1e9:.0f} GFLOP/s"
    head("steps/s", "SB3", "SBX", "compiled", "no compiler", "compiled lead", "lead without", share)
    ratios = []
    for case in CASES:
        spec = client.plan(**case.zoo).spec
        peers = [apart(baselines.steps_per_second, each, spec, case.window) for each in LIBRARIES]
        own = [ours.steps_per_second(client, case.zoo | w, case.window) for w in (COMPILED, TAPED)]
        ratios.append([each / max(peers) for each in own])
        used = f"{case.operations * own[0] / peak:.0%}" if case.operations else ""
        row(case.title, peers + own, ratios[-1], used)
    means(4, ratios)


def solve(client: Client, server_start: float) -> None:
    titles = ("SB3", "SBX", "SB3, Gymdeck's settings", "Gymdeck", "Gymdeck, compiled")
    head("seconds of training", *titles, "lead", "compiled lead")
    ratios, with_start_up = [], {}
    for case in CASES:
        zoo, tuned = client.plan(**case.zoo).spec, client.plan(**case.defaults).spec
        assert tuned.compile == "never", "The default must not depend on a compiler."
        peers = [apart(baselines.time_to_solve, each, zoo, case.cadence) for each in LIBRARIES]
        lent = apart(baselines.time_to_solve, LIBRARIES[0], tuned, case.cadence)
        own = [ours.time_to_solve(client, case.defaults | w, case.cadence) for w in ({}, COMPILED)]
        ratios.append([min(peers).training / each.training for each in own])
        row(case.title, [each.training for each in (*peers, lent, *own)], ratios[-1])
        with_start_up[case.title] = [*map(sum, (*peers, *own)), sum(own[0]) + server_start]
    means(5, ratios)

    titles = ("SB3", "SBX", "Gymdeck", "Gymdeck, compiled", "Gymdeck, cold")
    head("seconds with start-up", *titles, "lead", "compiled lead", "cold lead")
    ratios = []
    for title, seconds in with_start_up.items():
        ratios.append([min(seconds[:2]) / each for each in seconds[2:]])
        row(title, seconds, ratios[-1])
    means(5, ratios)


def rltools(client: Client, _: float) -> None:
    case = SAC_PENDULUM
    apart(scripts.rltools, case.cadence)
    peer = apart(scripts.rltools, case.cadence)
    own = ours.time_to_solve(client, case.defaults | COMPILED, case.cadence)
    head("seconds to -200, warm caches", "RLtools", "Gymdeck", "lead")
    row("training", [peer.training, own.training], [peer.training / own.training])
    row("with start-up", [sum(peer), sum(own)], [sum(peer) / sum(own)])


def taxi(client: Client, _: float) -> None:
    peer = apart(scripts.plain_taxi, TAXI_CADENCE).training
    request = {"env": "Taxi-v4", "algorithm": "q-learning"}
    own = ours.time_to_solve(client, request, TAXI_CADENCE)
    head("seconds to solve Taxi", "NumPy script", "Gymdeck", "lead")
    row("training", [peer, own.training], [peer / own.training])
    row("with the launch", [peer, sum(own)], [peer / sum(own)])


def main() -> None:
    parts = {each.__name__: each for each in (equal, solve, rltools, taxi)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--core", type=int, default=0)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}")
    options = parser.parse_args()
    psutil.Process().cpu_affinity([options.core])
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    began = time.perf_counter()
    with Server() as server:
        server.client.plan(**SAC_PENDULUM.defaults)
        server_start = time.perf_counter() - began
        for name in options.parts or parts:
            parts[name](server.client, server_start)


if __name__ == "__main__":
    main()
