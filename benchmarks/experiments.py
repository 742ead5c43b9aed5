"""How quickly many long runs are compared in the browser, and how a sweep does from a poor start.

    python -m benchmarks.experiments [compare] [sweep]

Exits with 1 if a target is missed.
"""

import sys
import time
from statistics import median

from benchmarks import simulated
from benchmarks.browser import chromium
from tests.harness import Server

VARIANTS, SEEDS, EPISODES = 5, 10, 20_000
COMPARE_SECONDS, SWEEP_SECONDS = 1.5, 120
DRAWN = """lines => document.querySelectorAll(".scatterlayer .js-line").length >= lines
    && document.querySelector('[aria-label="Verdict"]') && performance.now()"""
POOR_START = {
    "env": "CartPole-v1",
    "algorithm": "ppo",
    "steps": 12_000,
    "params": {"learning_rate": 1e-5, "gamma": 0.8},
    "evaluation": {"every": 1500, "episodes": 5, "test_episodes": 20},
    "goal": None,
}
RANGES = {
    "learning_rate": {"low": 1e-5, "high": 1e-2, "log": True},
    "gamma": {"low": 0.8, "high": 0.999},
}


def compare() -> bool:
    """From opening the address in an empty browser until the curves and the verdict are there."""
    with Server() as server, chromium() as browser:
        ids = simulated.store_runs(server, VARIANTS, SEEDS, EPISODES)

        def load(query: str, lines: int) -> float:
            with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
                page = context.new_page()
                address = f"{server.url}/compare?runs={','.join(ids)}{query}"
                page.goto(f"{address}#token={server.token}", wait_until="commit")
                return float(page.wait_for_function(DRAWN, arg=lines).json_value()) / 1000

        first = load("", 3 * VARIANTS)
        bands = median(load("", 3 * VARIANTS) for _ in range(5))
        seeds = median(load("&seeds=1", len(ids)) for _ in range(5))
    print(f"{len(ids)} runs of {EPISODES:,} episodes (target: {COMPARE_SECONDS} s)")
    print(f"  first load after the server's start   {first:.2f} s")
    print(f"  bands, median of 5                    {bands:.2f} s")
    print(f"  with every single seed, median of 5   {seeds:.2f} s")
    return max(bands, seeds) < COMPARE_SECONDS


def sweep() -> bool:
    with Server("--slots", "2") as server:
        began = time.monotonic()
        launched = server.client.launch_sweep(
            POOR_START, ranges=RANGES, leaders=2, seeds=8, trials=30
        )
        result = server.client.wait_sweep(launched)
        seconds = time.monotonic() - began
    pruned = sum(trial.state == "pruned" for trial in result.trials)
    print(f"30 trials ({pruned} pruned) and the final: {seconds:.0f} s (target: {SWEEP_SECONDS} s)")
    print(f"  {result.sentence}\n  {result.winner and result.winner.params}")
    return seconds < SWEEP_SECONDS and bool(result.winner and result.winner.beats_start)


if __name__ == "__main__":
    parts = {"compare": compare, "sweep": sweep}
    met = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(met))
