"""The wrappers that change what a policy sees and does, and so go wherever it acts."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from gymnasium.spaces import Box, Dict, Discrete
from pydantic import Field

from gymdeck_worker.environments import car_racing
from gymdeck_worker.environments.wrappers.base import Env, Wrapper, needs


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
        needs(_has_bytes(space, 3) and shape[-1] == 3, "one colour image", space)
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
        needs(single, "one image, before any frame stack", space)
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
            needs(_has_bytes(env.observation_space, 2, 3), "an image", env.observation_space)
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
        needs(known, f"a dictionary with {', '.join(self.keys)}", space)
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
        needs(isinstance(space, Box), "continuous actions", space)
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
