"""From an environment to the task that an algorithm is given."""

import time
from functools import cache
from itertools import count, islice
from typing import Any

import numpy as np

from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.learning.task import Survey, Task
from gymdeck_worker.spaces.observations import Observations, View

_SURVEY_STEPS = 1000
_SURVEY_SECONDS = 5


def task_of(arena: Arena, recipe: Recipe, view: View, **options: Any) -> Task:
    """Its survey plays in `arena`, whose own view must then be `coordinates`."""
    observations = Observations(arena.env.observation_space, view)
    # Only an image keeps a stack's frames apart.
    stack = recipe.stack if observations.image else 1
    if observations.shape[0] % stack:
        stack = 1
    return Task(observations, arena.actions, cache(lambda: _survey(arena)), stack=stack, **options)


def _survey(arena: Arena) -> Survey:
    deadline, outcomes = time.monotonic() + _SURVEY_SECONDS, []
    # An episode's first outcome is its reset, which is no step.
    steps = (each for seed in count() for each in islice(arena.play_at_random(seed), 1, None))
    for outcome in islice(steps, _SURVEY_STEPS):
        outcomes.append(outcome)
        if time.monotonic() > deadline:
            break
    observations, _, rewards, terminated, _, _ = zip(*outcomes, strict=True)
    return Survey(np.array(observations), np.array(rewards), np.array(terminated, bool))
