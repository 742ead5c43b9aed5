"""The rows of the classic presets."""

import math
from collections.abc import Callable
from functools import partial
from statistics import fmean, median
from typing import Any

from benchmarks.presets.optimum import optimum
from benchmarks.presets.runs import Row, spread, train
from gymdeck import Client

ARM = "gymdeck/OrbitReacher-v0"
CAR_EPISODES = 100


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
    "random policy on OrbitReacher": arm_at_random,
    "classic-reacher-ddpg": arm,
}
