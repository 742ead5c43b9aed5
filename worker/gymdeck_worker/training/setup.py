"""From an environment to the task that an algorithm is given."""

import time
from functools import cache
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
    rng, deadline = np.random.default_rng(0), time.monotonic() + _SURVEY_SECONDS
    outcome, outcomes = arena.reset(0), []
    while len(outcomes) < _SURVEY_STEPS and (not outcomes or time.monotonic() < deadline):
        if outcome.result:
            outcome = arena.reset(len(outcomes))
        masks = None if outcome.mask is None else outcome.mask[None]
        outcomes.append(outcome := arena.step(arena.actions.random(rng, masks, 1)[0]))
    observations, _, rewards, terminated, _, _ = zip(*outcomes, strict=True)
    return Survey(np.array(observations), np.array(rewards), np.array(terminated, bool))
