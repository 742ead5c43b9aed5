"""The rows of the tuned presets, and of the algorithms' own defaults."""

import json
import math
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from benchmarks.presets.runs import Row, spread, train, train_unless_long
from gymdeck import Client
from gymdeck.messages.catalog import Measured
from gymdeck.messages.runs import Run
from gymdeck_worker.presets import MEASURED

PUBLISHED = {
    "acrobot-best": -74,
    "mountaincar-best": -101,
    "mountaincarcontinuous-best": 94,
    "pendulum-best": -152,
    "lunarlander-best": 242,
    "lunarlandercontinuous-best": 271,
    "bipedalwalker-best": 300,
}
"""The highest score that RL Baselines3 Zoo gives for each one's environment."""


def _measure(client: Client, preset: str) -> tuple[list[Run], list[float], str]:
    """The launch form is given the same figures."""
    runs = train_unless_long(client, preset=preset)
    scores = [run.score or 0 for run in runs]
    figures = Measured(
        score=float(f"{median(scores):.4g}"),
        seconds=round(median(run.seconds for run in runs), 1),
        steps=median(run.steps for run in runs),
        seeds=len(runs),
        solved=sum(run.solved is not None for run in runs) if runs[0].spec.goal else None,
    )
    known = json.loads(MEASURED.read_bytes()) | {preset: figures.model_dump()}
    MEASURED.write_text(json.dumps(known, indent=1, sort_keys=True) + "\n")
    digits = 2 if abs(figures.score) < 10 else 1 if abs(figures.score) < 120 else 0
    text = f"{spread(scores, digits)} after {figures.steps:,.0f} steps, in {figures.seconds} s"
    return runs, scores, text


def tuned(client: Client, preset: str) -> Row:
    """A seed counts if its run stops as solved, and its score reaches the goal as well."""
    runs, scores, measured = _measure(client, preset)
    goal = runs[0].spec.goal
    assert goal
    reached = sum(
        bool(run.solved) and score >= goal.value for run, score in zip(runs, scores, strict=True)
    )
    return f"{goal.value:g}", measured, reached >= 0.8 * len(runs)


def best(client: Client, preset: str) -> Row:
    _, scores, measured = _measure(client, preset)
    published = PUBLISHED[preset]
    near = median(scores) >= published - 0.05 * abs(published)
    return f"within 5% of {published}", measured, near


def solved_by_episode(client: Client, preset: str, episodes: int) -> Row:
    runs = _measure(client, preset)[0]
    solved = [run.solved.episode if run.solved else math.inf for run in runs]
    target = f"solved within {episodes} episodes"
    return target, f"episode {spread(solved)}", median(solved) <= episodes


def sooner_than_classic(client: Client) -> Row:
    """Both by the classic preset's rule, on training episodes."""
    classic = train(client, preset="classic-cartpole-es")
    goal = classic[0].spec.goal
    assert goal
    ours, theirs = (
        [run.solved.episode if run.solved else math.inf for run in runs]
        for runs in (train(client, preset="cartpole-es", goal=goal.model_dump()), classic)
    )
    target = f"solved before episode {median(theirs)}"
    return target, f"episode {spread(ours)}", median(ours) < median(theirs)


def untuned(client: Client, env: str, algorithm: str, least: float, **request: Any) -> Row:
    runs = train_unless_long(client, env=env, algorithm=algorithm, preset="defaults", **request)
    scores = [run.score or 0 for run in runs]
    measured = f"{spread(scores)} after {median(run.steps for run in runs):,.0f} steps"
    measured += f"; random play scores {client.check(env).random_score:.0f}"
    return f"{least:g}", measured, median(scores) >= least


def car_by_ppo(client: Client) -> Row:
    """No preset, as its greedy policy swings too much to stop at a goal."""
    car = client.plan(preset="carracing-ddpg").spec
    params = {
        "rollout_steps": 64,
        "epochs": 5,
        "learning_rate": 7e-4,
        "gamma": 0.95,
        "gae_lambda": 0.9,
        "initial_spread": 0.5,
    }
    request: dict[str, Any] = {"wrappers": car.wrappers, "params": params, "steps": 24_576}
    request["evaluation"] = {"every": 6144, "episodes": 3}
    (run,) = train(client, [0], env=car.env, algorithm="ppo", **request)
    score, random = run.score or 0, client.check(car.env).random_score or 0
    measured = f"**{score:.0f}** after {run.steps:,} steps; random play scores {random:.0f}"
    return "200 above random", measured, score >= random + 200


def rows(client: Client) -> dict[str, Callable[[Client], Row]]:
    checks = {"tuned": tuned, "best": best}
    found: dict[str, Callable[[Client], Row]] = {
        each.id: partial(checks[each.kind], preset=each.id)
        for each in client.presets()
        if each.kind in checks
    }
    found["cartpole-es, by the classic rule"] = sooner_than_classic
    found["CarRacing, by ppo"] = car_by_ppo
    found["orbitreacher-ddpg, by episode"] = partial(
        solved_by_episode, preset="orbitreacher-ddpg", episodes=180
    )
    # A hopper that only stands earns 1,000 at most.
    hopping = {"least": 1000, "goal": {"value": 1200, "episodes": 10}}
    for env, options in (("InvertedPendulum-v5", {"least": 950}), ("Hopper-v5", hopping)):
        for algorithm in ("ppo", "sac"):
            found[f"{algorithm} on {env}, untuned"] = partial(
                untuned, env=env, algorithm=algorithm, **options
            )
    return found
