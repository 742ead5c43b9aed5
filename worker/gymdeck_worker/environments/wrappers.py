"""Wrappers as data: each is a model of its settings that can apply itself."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import wrappers
from gymnasium.spaces import Box, Dict, Discrete
from pydantic import Field, ValidationError

from gymdeck import limits
from gymdeck.messages.base import Input, Refused, look_up
from gymdeck.messages.spec import Settings
from gymdeck_worker.environments import car_racing
from gymdeck_worker.spaces.structure import in_words

Env = gymnasium.Env[Any, Any]
Step = tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]

WRAPPERS: dict[str, type["Wrapper"]] = {}


class Wrapper(Input):
    id: ClassVar[str]
    title: ClassVar[str]
    training_only: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        WRAPPERS[cls.id] = cls

    @abstractmethod
    def apply(self, env: Env) -> Env:
        """Raises ValueError, with the reason, if it does not fit the environment."""

    def as_data(self) -> Settings:
        return {"name": self.id, **self.model_dump(mode="json")}


def read_wrappers(data: Sequence[Settings]) -> list[Wrapper]:
    read = []
    for index, each in enumerate(data):
        settings = dict(each)
        name = look_up(f"wrappers.{index}.name", "wrapper", str(settings.pop("name", "")), WRAPPERS)
        try:
            read.append(WRAPPERS[name].model_validate(settings))
        except ValidationError as error:
            raise Refused.from_errors(error.errors(), "wrappers", index) from None
    return read


def apply_wrappers(env: Env, chosen: Sequence[Wrapper], training_only: bool) -> Env:
    for index, wrapper in enumerate(chosen):
        if wrapper.training_only == training_only:
            try:
                env = wrapper.apply(env)
            except ValueError as error:
                raise Refused.because(f"wrappers.{index}.name", str(error)) from None
    return env


def _needs(condition: bool, what: str, space: gymnasium.Space[Any]) -> None:
    if not condition:
        raise ValueError(f"This wrapper needs {what}, and gets {in_words(space)}.")


def _has_bytes(space: gymnasium.Space[Any], *ranks: int) -> bool:
    return (
        isinstance(space, Box)
        and len(space.shape) in ranks
        and space.dtype == np.uint8
        and bool(np.all(space.low == 0) and np.all(space.high == 255))
    )


class Grey(Wrapper):
    """Turns a colour image grey, which leaves a third of the numbers."""

    id = "grey"
    title = "Grey"

    def apply(self, env: Env) -> Env:
        import cv2

        space = env.observation_space
        shape = space.shape or ()
        _needs(_has_bytes(space, 3) and shape[-1] == 3, "one colour image", space)
        # Gymnasium's own takes longer than a step of Atari.
        return wrappers.TransformObservation(
            env,
            lambda image: cv2.cvtColor(image, cv2.COLOR_RGB2GRAY),
            Box(0, 255, shape[:2], np.uint8),
        )


class Resize(Wrapper):
    """Scales an image."""

    id = "resize"
    title = "Resize"
    height: int = Field(84, ge=20, le=1024)
    """In pixels."""
    width: int = Field(84, ge=20, le=1024)
    """In pixels."""

    def apply(self, env: Env) -> Env:
        space = env.observation_space
        single = _has_bytes(space, 2) or (_has_bytes(space, 3) and (space.shape or ())[-1] <= 4)
        _needs(single, "one image, before any frame stack", space)
        return wrappers.ResizeObservation(env, (self.height, self.width))


class ActionRepeat(Wrapper):
    """Holds each action for several frames, and sums their rewards."""

    id = "action_repeat"
    title = "Action repeat"
    frames: int = Field(4, ge=1, le=1000)
    """How long an action is held."""
    brightest: bool = False
    """Show the brighter of the last two frames, against Atari's flicker."""

    def apply(self, env: Env) -> Env:
        if self.brightest and self.frames > 1:
            _needs(_has_bytes(env.observation_space, 2, 3), "an image", env.observation_space)
            env = _Brightest(env)
        if car_racing.shows_its_own_frames(env):
            return car_racing.RepeatUnseen(env, self.frames)
        return wrappers.RepeatAction(env, self.frames)


class FrameStack(Wrapper):
    """Shows the last few observations together, so that motion can be seen."""

    id = "frame_stack"
    title = "Frame stack"
    frames: int = Field(4, ge=1, le=64)
    """How many observations."""

    def apply(self, env: Env) -> Env:
        return wrappers.FrameStackObservation(env, self.frames)


class Select(Wrapper):
    """Keeps some entries of a dictionary observation."""

    id = "select"
    title = "Select entries"
    keys: list[str] = Field([], min_length=1, validate_default=True)
    """The entries to keep."""

    def apply(self, env: Env) -> Env:
        space = env.observation_space
        known = isinstance(space, Dict) and set(self.keys) <= set(space.keys())
        _needs(known, f"a dictionary with {', '.join(self.keys)}", space)
        return wrappers.FilterObservation(env, self.keys)


class ActionTable(Wrapper):
    """Turns continuous actions into a choice among a few, so that DQN and tables can act."""

    id = "action_table"
    title = "Action table"
    actions: list[list[float]] = Field([], max_length=10_000)
    """The actions to choose from. If empty, every combination of `levels`."""
    levels: int = Field(3, ge=2, le=100)
    """Evenly spaced values for each dimension, from its low to its high bound."""

    def apply(self, env: Env) -> Env:
        space = env.action_space
        _needs(isinstance(space, Box), "continuous actions", space)
        assert isinstance(space, Box)
        size, rows = space.low.size, self.actions
        if not rows:
            if not space.is_bounded() or self.levels**size > 10_000:
                raise ValueError("List the actions: combinations need bounds, and at most 10,000.")
            levels = np.linspace(space.low.ravel(), space.high.ravel(), self.levels, axis=1)
            rows = np.stack(np.meshgrid(*levels, indexing="ij"), -1).reshape(-1, size).tolist()
        if any(len(row) != size for row in rows):
            raise ValueError(f"Each action must have {size} numbers.")
        table = np.array(rows, space.dtype).reshape(-1, *space.shape)
        if not all(space.contains(action) for action in table):
            raise ValueError(f"Each action must lie between {space.low} and {space.high}.")
        return wrappers.TransformAction(
            env, lambda index: table[index].copy(), Discrete(len(table))
        )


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
            _needs(fits, "as many discrete actions as action_bonus has numbers", space)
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
        _needs(fits, f"a vector of at least {least} numbers", space)
        return _Penalized(env, self)


class _Brightest(gymnasium.ObservationWrapper[Any, Any, Any]):
    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.observation_space = Box(0, 255, env.observation_space.shape, np.uint8)

    def reset(self, **options: Any) -> tuple[Any, dict[str, Any]]:
        self._before: Any = 0
        return super().reset(**options)

    def observation(self, observation: Any) -> Any:
        brightest, self._before = np.maximum(observation, self._before), observation.copy()
        return brightest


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
