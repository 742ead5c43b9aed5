"""Trains the presets through the public API, and prints the table in docs/presets.md.

    python -m benchmarks.presets [--data FOLDER] [ROW]...

With `--data`, runs that the folder already holds are read rather than trained again.
"""

import argparse
import json
import math
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

from benchmarks.optimum import optimum
from gymdeck import Client
from gymdeck.messages.runs import Run
from tests.harness import Server, wait_for

SEEDS = range(5)
ARM = "gymdeck/OrbitReacher-v0"
CAR_EPISODES = 100
CAR_STEPS = 5000
CAR_WRAPPERS = [
    {"name": "grey"},
    {"name": "action_repeat", "frames": 4},
    {"name": "frame_stack", "frames": 2},
    {"name": "no_progress", "steps": 25},
]

Row = tuple[str, str, bool | None]
"""The target, what was measured, and whether that meets it."""


def train(
    client: Client, seeds: Iterable[int] = SEEDS, pause_at: int = 0, **request: Any
) -> list[Run]:
    """`pause_at` stops each run once after that many episodes, and resumes it."""
    runs = []
    for seed in seeds:
        name = f"{seed} {json.dumps(request)}"[:200]
        known = [run for run in client.runs(search=name).runs if run.name == name]
        run = known[0] if known else client.launch(seed=seed, name=name, **request)
        if pause_at and not known:
            wait_for(lambda run=run: client.run(run).episodes >= pause_at, 3600)  # type: ignore[misc]
            assert client.stop(run).status == "stopped"
            client.resume(run)
        runs.append(client.wait(run))
        assert runs[-1].status == "finished", runs[-1].error
    return runs


def spread(values: Iterable[float], digits: int = 0) -> str:
    """The median, then each seed's own."""
    values = list(values)
    middle, *each = (
        "never" if value == math.inf else f"{value:.{digits}f}"
        for value in (median(values), *values)
    )
    return f"**{middle}** ({', '.join(each)})"


def tuned(client: Client, preset: str) -> Row:
    runs = train(client, preset=preset)
    assert runs[0].spec.goal
    goal = runs[0].spec.goal.value
    scores = [client.evaluate(run, episodes=100).mean for run in runs]
    steps = median(run.steps for run in runs)
    measured = f"{spread(scores)}, after a median of {steps:,.0f} steps"
    return f"{goal:g} over 100 fresh episodes, on every seed", measured, min(scores) >= goal


def solved_within(client: Client, preset: str, episodes: int) -> Row:
    runs = train(client, preset=preset)
    solved = [run.solved.episode if run.solved else math.inf for run in runs]
    return (
        f"solved within {episodes:,} episodes",
        f"episode {spread(solved)}",
        median(solved) <= episodes,
    )


def beside_optimum(client: Client, preset: str, episodes: int, within: float | None) -> Row:
    runs = train(client, preset=preset)
    scores = [client.evaluate(run, episodes=episodes, snapshot="latest").mean for run in runs]
    best = optimum(runs[0].spec.env, range(episodes))
    measured = f"{spread(scores, 2)} over {episodes:,} greedy episodes; the optimum is {best:.2f}"
    if within is None:
        return "none", measured, None
    return f"within {within} of the optimum", measured, best - median(scores) <= within


def graph_endurance(client: Client, decays: bool) -> Row:
    params = {"time_limit_is_failure": decays}
    runs = train(
        client, preset="classic-cartpole-graph-simple", stop_when_solved=False, params=params
    )
    last = [run.recent_return or 0 for run in runs]
    solved = sum(run.solved is not None for run in runs)
    measured = f"{solved} of {len(runs)} solved; episodes 1,901 to 2,000 average {spread(last)}"
    target = "solved, then decays" if decays else "stays solved"
    return target, measured, solved > len(runs) / 2 and (median(last) < 195) == decays


def car(client: Client, preset: str) -> Row:
    (run,) = train(client, [0], pause_at=CAR_EPISODES // 2, preset=preset, episodes=CAR_EPISODES)
    measured = f"**{run.final_score:.0f}** over 25 greedy episodes, after "
    measured += f"{run.episodes} episodes ({run.steps:,} steps)"
    return "runs, stops and resumes", measured, run.episodes == len(client.episodes(run))


def car_from_pixels(client: Client, algorithm: str) -> Row:
    evaluation = {"every": CAR_STEPS, "episodes": 1, "test_episodes": 5}
    request: dict[str, Any] = {
        "steps": CAR_STEPS,
        "wrappers": CAR_WRAPPERS,
        "evaluation": evaluation,
    }
    (run,) = train(
        client, [0], env="CarRacing-v3", algorithm=algorithm, preset="defaults", **request
    )
    measured = f"**{run.final_score:.0f}** over 5 greedy episodes, after {run.steps:,} steps"
    return "trains from pixels", measured, any(key.startswith("train/") for key in client.keys(run))


def arm_at_random(client: Client) -> Row:
    score = client.check(ARM).random_score
    assert score is not None
    return "under 2", f"**{score:.2f}**", score < 2


def arm(client: Client) -> Row:
    (run,) = train(client, [0], preset="classic-reacher-ddpg")
    last = fmean(episode.return_ for episode in client.episodes(run)[-100:])
    solved = f"solved at episode **{run.solved.episode}**" if run.solved else "**not solved**"
    measured = f"{solved}; episodes 201 to 300 average {last:.1f}"
    measured += f"; the last policy scores {run.final_score:.1f}"
    return "none", measured, None


def _row(
    check: Callable[..., Row], preset: str, **options: Any
) -> dict[str, Callable[[Client], Row]]:
    return {preset: partial(check, preset=preset, **options)}


ROWS: dict[str, Callable[[Client], Row]] = {
    **_row(tuned, "cartpole-ppo"),
    **_row(tuned, "cartpole-dqn"),
    **_row(tuned, "pendulum-sac"),
    **_row(tuned, "pendulum-ppo"),
    **_row(tuned, "lunarlander-ppo"),
    **_row(tuned, "lunarlander-dqn"),
    **_row(beside_optimum, "classic-frozenlake", episodes=1000, within=None),
    **_row(beside_optimum, "classic-taxi", episodes=100, within=0.3),
    **_row(solved_within, "classic-cartpole-buckets", episodes=1000),
    **_row(solved_within, "classic-cartpole-neural-q", episodes=2000),
    **_row(solved_within, "classic-cartpole-graph-simple", episodes=400),
    "classic-cartpole-graph-simple, trained on": partial(graph_endurance, decays=False),
    "classic-cartpole-graph-simple, time_limit_is_failure": partial(graph_endurance, decays=True),
    **_row(solved_within, "classic-cartpole-graph", episodes=300),
    **_row(solved_within, "classic-cartpole-es", episodes=600),
    **_row(car, "classic-carracing-dqn"),
    **_row(car, "classic-carracing-ddqn"),
    "ppo on CarRacing, untuned": partial(car_from_pixels, algorithm="ppo"),
    "ddpg on CarRacing, untuned": partial(car_from_pixels, algorithm="ddpg"),
    "random policy on OrbitReacher": arm_at_random,
    "classic-reacher-ddpg": arm,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("rows", nargs="*", help="only the rows whose name holds one of these")
    options = parser.parse_args()
    print("| preset | target | measured | met |\n| --- | --- | --- | --- |")
    with Server(data=options.data) as server:
        for name, measure in ROWS.items():
            if any(part in name for part in options.rows or [""]):
                target, measured, met = measure(server.client)
                verdict = {True: "yes", False: "**no**", None: ""}[met]
                print(f"| {name} | {target} | {measured} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
