"""One environment, spoken to in the arrays that algorithms use."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from gymdeck_worker.arrays import Array
from gymdeck_worker.environments.builtin import BUILT_IN
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.environments.wrappers import Env, Step, apply_wrappers
from gymdeck_worker.faults import EnvironmentFault
from gymdeck_worker.spaces.actions import Actions
from gymdeck_worker.spaces.observations import Observations, View


class Result(NamedTuple):
    """How an episode went, by the environment's own rewards."""

    total: float
    length: int
    info: dict[str, float]
    """The numbers in its last `info`."""


class Outcome(NamedTuple):
    observation: Array
    mask: Array | None
    reward: float = 0
    terminated: bool = False
    truncated: bool = False
    result: Result | None = None
    """Set where the episode has ended."""


class Arena:
    def __init__(
        self,
        recipe: Recipe,
        view: View,
        masked: bool,
        training: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self.env: Env = recipe.make(render_mode)
        self._masked, self._built_in = masked, recipe.env in BUILT_IN
        self._total, self._length = 0.0, 0
        self._info: dict[str, Any] = {}
        self._tap: _RewardTap | None = None
        frames = min(_time_limits(self.env), default=None)
        self.time_limit = frames and math.ceil(frames / recipe.frames_per_step)
        """The environment's own, in the policy's steps."""
        try:
            if training and any(wrapper.training_only for wrapper in recipe.chosen):
                self._tap = _RewardTap(self.env)
                self.env = apply_wrappers(self._tap, recipe.chosen, training_only=True)
            self.observations = Observations(self.env.observation_space, view)
            self.actions = Actions(self.env.action_space)
        except BaseException:
            self.close()
            raise

    def fits(self, observations: Observations, actions: Actions) -> bool:
        """Whether a policy for those spaces can act here."""
        ours = Observations(self.observations.space, observations.view)
        alike = ours.shape == observations.shape and ours.levels() == observations.levels()
        return alike and self.actions.outline == actions.outline

    def reset(self, seed: int) -> Outcome:
        observation, self._info = self.env.reset(seed=seed)
        self._total, self._length = 0.0, 0
        return Outcome(self._encode(observation), self._mask(False) if self._masked else None)

    def step(self, action: Array) -> Outcome:
        actions = self.actions
        if actions.kind == "continuous" and not math.isfinite(sum(action.tolist())):
            raise EnvironmentFault("The action is NaN: learning has diverged. Lower learning_rate.")
        observation, given, terminated, truncated, self._info = self.env.step(
            actions.decode(action)
        )
        shaped = float(given)
        reward = self._tap.reward if self._tap else shaped
        if not math.isfinite(reward):
            raise EnvironmentFault(f"The reward is {_word(reward)}.")
        self._total += reward
        self._length += 1
        ended = terminated or truncated
        return Outcome(
            self._encode(observation),
            self._mask(ended) if self._masked else None,
            shaped,
            terminated,
            truncated and not terminated,
            self.result() if ended else None,
        )

    def play_at_random(self, seed: int) -> Iterator[Outcome]:
        """One episode, from its reset on."""
        # Not the seed alone, which would repeat the environment's own random numbers.
        rng = np.random.default_rng([seed, 1])
        yield (outcome := self.reset(seed))
        while not outcome.result:
            masks = None if outcome.mask is None else outcome.mask[None]
            yield (outcome := self.step(self.actions.random(rng, masks, 1)[0]))

    def result(self) -> Result:
        info = {
            str(key)[:80]: float(value)
            for key, value in self._info.items()
            # The toy environments' `prob` is the chance of their last transition.
            if isinstance(value, Real | np.bool_) and not (self._built_in and key == "prob")
        }
        return Result(self._total, self._length, info)

    def close(self) -> None:
        self.env.close()

    def _encode(self, observation: Any) -> Array:
        encoded = self.observations.encode(observation)
        # A sum is the quickest test, and a list's is quicker than NumPy's for a few numbers.
        if not self.observations.image:
            total = sum(encoded.tolist()) if len(encoded) < 50 else encoded.sum(dtype=float)
            if not math.isfinite(total):
                place = int(np.isfinite(encoded).argmin())
                raise EnvironmentFault(
                    f"Number {place} of the observation is {_word(encoded[place])}."
                )
        return encoded

    def _mask(self, ended: bool) -> Array:
        mask = self.actions.read_mask(self._info)
        if len(mask) == self.actions.size and mask.any():
            return mask
        if ended:
            return np.ones(self.actions.size, bool)
        raise EnvironmentFault(
            f'action_mask needs info["action_mask"] from reset() and step(), with '
            f"{self.actions.size} entries of which at least one is true."
        )


def _time_limits(env: Env) -> Iterator[int]:
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, gymnasium.wrappers.TimeLimit):
            yield env._max_episode_steps
        env = env.env


def _word(number: float) -> str:
    return "NaN" if math.isnan(number) else "infinite"


class _RewardTap(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Notes the real reward, beneath the wrappers that shape it."""

    reward = 0.0

    def step(self, action: Any) -> Step:
        step = self.env.step(action)
        self.reward = float(step[1])
        return step
