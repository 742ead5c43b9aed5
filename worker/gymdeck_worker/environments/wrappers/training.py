"""The wrappers that shape learning only. Evaluation and playback leave them out."""

import math
from typing import Annotated, Any

import gymnasium
from gymnasium import wrappers
from gymnasium.spaces import Box, Discrete
from pydantic import Field

from gymdeck import limits
from gymdeck_worker.environments.wrappers.base import Env, Step, Wrapper, needs


class TimeLimit(Wrapper):
    """Cuts a training episode off after so many steps."""

    id = "time_limit"
    title = "Time limit"
    training_only = True
    steps: int = Field(1000, ge=1, le=limits.EPISODE_STEPS)
    """The longest episode."""

    def apply(self, env: Env) -> Env:
        return wrappers.TimeLimit(env, self.steps)


class NoProgress(Wrapper):
    """Cuts a training episode off once it has stopped earning rewards."""

    id = "no_progress"
    title = "End without progress"
    training_only = True
    steps: int = Field(25, ge=1, le=limits.EPISODE_STEPS)
    """So many steps in a row without progress end it."""
    above: float = 0
    """A reward above this is progress."""

    def apply(self, env: Env) -> Env:
        return _NoProgress(env, self)


class RewardShaping(Wrapper):
    """Changes the rewards that the learner sees. Charts and scores keep the real ones."""

    id = "reward_shaping"
    title = "Reward shaping"
    training_only = True
    scale: float = 1
    """Multiplies each reward."""
    clip: Annotated[float, Field(gt=0)] | None = None
    """Then holds it within this distance of zero."""
    step_bonus: float = 0
    """Is then added for each step."""
    action_bonus: list[float] = []
    """Is then added for each discrete action, in their order."""
    termination_reward: float | None = None
    """Replaces the reward of a step that terminates the episode, but not one at the time limit."""

    def apply(self, env: Env) -> Env:
        space = env.action_space
        if self.action_bonus:
            fits = isinstance(space, Discrete) and space.n == len(self.action_bonus)
            needs(fits, "as many discrete actions as action_bonus has numbers", space)
        return _Shaped(env, self)


class DistancePenalty(Wrapper):
    """Charges the learner for the distance between two observed points, such as a hand and its
    goal. Charts and scores keep the real rewards."""

    id = "distance_penalty"
    title = "Distance penalty"
    training_only = True
    first: list[Annotated[int, Field(ge=0)]] = Field([], min_length=1, validate_default=True)
    """Where in the observation the first point's coordinates stand, counted from 0."""
    second: list[Annotated[int, Field(ge=0)]] = Field([], min_length=1, validate_default=True)
    """The same for the second point."""
    weight: float = Field(1, ge=0)
    """What each step costs for each unit of distance."""

    def apply(self, env: Env) -> Env:
        if len(self.first) != len(self.second):
            raise ValueError("Both points need the same number of coordinates.")
        space, least = env.observation_space, max(self.first + self.second) + 1
        fits = isinstance(space, Box) and len(space.shape) == 1 and space.shape[0] >= least
        needs(fits, f"a vector of at least {least} numbers", space)
        return _Penalized(env, self)


class _NoProgress(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Env, settings: NoProgress) -> None:
        super().__init__(env)
        self._settings, self._waited = settings, 0

    def reset(self, **options: Any) -> tuple[Any, dict[str, Any]]:
        self._waited = 0
        return super().reset(**options)

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._waited = 0 if float(reward) > self._settings.above else self._waited + 1
        truncated = truncated or self._waited >= self._settings.steps
        return observation, reward, terminated, truncated, info


class _Shaped(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Env, settings: RewardShaping) -> None:
        super().__init__(env)
        self._settings, self._first_action = settings, getattr(env.action_space, "start", 0)

    def step(self, action: Any) -> Step:
        observation, real, terminated, truncated, info = self.env.step(action)
        settings = self._settings
        reward = float(real) * settings.scale
        if settings.clip:
            reward = min(max(reward, -settings.clip), settings.clip)
        reward += settings.step_bonus
        if settings.action_bonus:
            reward += settings.action_bonus[action - self._first_action]
        if terminated and settings.termination_reward is not None:
            reward = settings.termination_reward
        return observation, reward, terminated, truncated, info


class _Penalized(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Env, settings: DistancePenalty) -> None:
        super().__init__(env)
        self._settings = settings

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        settings = self._settings
        distance = math.dist(observation[settings.first], observation[settings.second])
        return observation, float(reward) - settings.weight * distance, terminated, truncated, info
