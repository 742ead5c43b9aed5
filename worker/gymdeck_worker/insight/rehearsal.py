"""One episode at a time, under stress or not, in which anyone may take a step."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, count, islice
from typing import Literal, TypeVar

import numpy as np

from gymdeck.messages.base import Refused
from gymdeck.messages.insight import Stress
from gymdeck.messages.spec import RunSpec
from gymdeck_worker.arrays import Array
from gymdeck_worker.environments.arena import Arena, Outcome
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.faults import in_a_sentence
from gymdeck_worker.snapshots import TrainedPolicy
from gymdeck_worker.training.evaluation import Trial

Made = TypeVar("Made")


def under(stress: Stress, spec: RunSpec, make: Callable[[Recipe], Made]) -> Made:
    recipe = Recipe.for_evaluation(spec)
    try:
        return make(replace(recipe, kwargs=recipe.kwargs | stress.env_kwargs))
    except Exception as error:
        if not stress.env_kwargs:
            raise
        reason = in_a_sentence(error).partition(" was raised from")[0]
        raise Refused.because("env_kwargs", f"The environment refuses them. {reason}") from error


def random_observations(spec: RunSpec) -> Array:
    """The same for every snapshot, and so a scale on which they can be compared."""
    with closing(Arena(Recipe.for_evaluation(spec), "coordinates", spec.action_mask)) as arena:
        outcomes = chain.from_iterable(map(arena.play_at_random, count()))
        return np.array([outcome.observation for outcome in islice(outcomes, 500)])


class Rehearsal:
    """Its arena has the view `coordinates`."""

    outcome: Outcome
    seen: Array
    """The observation as the policy gets it."""
    ended: Literal["terminated", "truncated", "capped"] | None

    def __init__(self, spec: RunSpec, trained: TrainedPolicy, arena: Arena, stress: Stress) -> None:
        if not arena.fits(trained.observations, trained.actions):
            raise Refused.because("env_kwargs", "They change the shape of observations or actions.")
        self.trained, self.arena, self._stress = trained, arena, stress
        self._cap = spec.evaluation.max_steps
        self._spread: Array | float = 255.0
        if stress.observation_noise and not arena.observations.image:
            if not arena.observations.continuous:
                raise Refused.because("observation_noise", "No observation here is continuous.")
            continuous = [count is None for count in arena.observations.levels()]
            self._spread = random_observations(spec).std(0) * continuous

    def reset(self, seed: int) -> None:
        self._rng = np.random.default_rng([seed, 2])
        self.steps, self.ended = 0, None
        self._observe(self.arena.reset(seed))

    @property
    def masks(self) -> Array | None:
        return None if self.outcome.mask is None else self.outcome.mask[None]

    def choice(self) -> Array:
        rows = self.trained.observations.from_coordinates(self.seen[None])
        return np.asarray(self.trained.policy.act(rows, self.masks)[0])

    def step(self, action: Array) -> Array:
        """Gives the action that was taken, after any noise."""
        actions, noise = self.arena.actions, self._stress.action_noise
        if noise and actions.kind == "continuous":
            # An action past a bound means the bound, and must not shrug the noise off.
            action = action.clip(-1, 1) if actions.bounded else action
            action = action + noise * self._rng.standard_normal(action.shape, np.float32)
        elif noise and self._rng.random() < noise:
            action = actions.random(self._rng, self.masks, 1)[0]
        self._observe(self.arena.step(action))
        self.steps += 1
        if self.outcome.result:
            self.ended = "terminated" if self.outcome.terminated else "truncated"
        elif self.steps == self._cap:
            self.ended = "capped"
        return action

    def play(self, seed: int) -> Iterator[Array | None]:
        """The policy's episode. It pauses after the reset, and with each action after its step."""
        self.reset(seed)
        yield None
        while not self.ended:
            yield self.step(self.choice())

    def _observe(self, outcome: Outcome) -> None:
        self.outcome, self.seen = outcome, outcome.observation
        if noise := self._stress.observation_noise:
            noisy = self.seen + noise * self._spread * self._rng.standard_normal(self.seen.shape)
            noisy = noisy.round().clip(0, 255) if self.arena.observations.image else noisy
            self.seen = noisy.astype(self.seen.dtype)


def stressed_trial(
    spec: RunSpec, trained: TrainedPolicy, stress: Stress, seeds: Sequence[int]
) -> Trial:
    arena = under(stress, spec, lambda recipe: Arena(recipe, "coordinates", spec.action_mask))
    with closing(arena):
        rehearsal, results, capped = Rehearsal(spec, trained, arena, stress), [], 0
        for seed in seeds:
            deque(rehearsal.play(seed), maxlen=0)
            results.append(arena.result())
            capped += rehearsal.ended == "capped"
    return Trial(results, capped)
