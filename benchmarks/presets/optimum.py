"""The best expected return in a grid world, by value iteration on its own transition table."""

from contextlib import closing
from statistics import fmean
from typing import Any

import gymnasium


def optimum(env_id: str, seeds: range) -> float:
    """Within the time limit, from the starts that these seeds give."""
    with closing(gymnasium.make(env_id)) as env:
        assert env.spec and env.spec.max_episode_steps
        table: dict[int, dict[int, list[Any]]] = env.get_wrapper_attr("P")
        values = dict.fromkeys(table, 0.0)
        for _ in range(env.spec.max_episode_steps):
            values = {
                state: max(
                    sum(
                        chance * (reward + values[to] * (not ends))
                        for chance, to, reward, ends in each
                    )
                    for each in actions.values()
                )
                for state, actions in table.items()
            }
        return fmean(values[env.reset(seed=seed)[0]] for seed in seeds)
