"""Baselines: fixed rules that stand beside trained agents in an experiment."""

from collections import deque
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from gymdeck.messages.spec import RunSpec
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.environments.wrappers import Env
from gymdeck_worker.training.seeds import Seeds

RANDOM = "random"

F = TypeVar("F", bound=Callable[[Any], Any])


class Rule(NamedTuple):
    env: str | None
    act: Callable[[Any], Any]


RULES: dict[str, Rule] = {}


def rule(env: str | None = None) -> Callable[[F], F]:
    """Marks a function from an observation to an action as a baseline for `env`, or for any."""

    def register(act: F) -> F:
        RULES[act.__name__] = Rule(env, act)
        return act

    return register


def score(spec: RunSpec, name: str, run_seed: int) -> float:
    """The rule's mean return on the episodes that score the run with this seed."""
    seeds, cap = Seeds(run_seed, "test"), spec.evaluation.max_steps or 0
    with closing(Arena(Recipe.for_evaluation(spec), "coordinates", spec.action_mask)) as arena:
        episodes = range(spec.evaluation.test_episodes)
        if name == RANDOM:
            return fmean(_random_return(arena, seeds.draw(), cap) for _ in episodes)
        return fmean(_rule_return(arena.env, RULES[name], seeds.draw(), cap) for _ in episodes)


def _random_return(arena: Arena, seed: int, cap: int) -> float:
    deque(islice(arena.play_at_random(seed), cap + 1), maxlen=0)
    return arena.result().total


def _rule_return(env: Env, rule: Rule, seed: int, cap: int) -> float:
    (observation, _), total = env.reset(seed=seed), 0.0
    for _ in range(cap):
        observation, reward, terminated, truncated, _ = env.step(rule.act(observation))
        total += float(reward)
        if terminated or truncated:
            break
    return total
