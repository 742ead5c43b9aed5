"""Taking in an environment that someone else wrote, however untidy."""

import inspect
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium
import numpy as np

from gymdeck_worker.environments.wrappers import Env, Step
from gymdeck_worker.faults import OLD_API, EnvironmentFault


def seed_global_generators(seed: int) -> None:
    """Many environments draw from these rather than from their own `np_random`."""
    random.seed(seed)
    np.random.seed(seed % 2**32)


@contextmanager
def global_generators_kept() -> Iterator[None]:
    states = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def takes(function: Callable[..., Any], name: str) -> bool:
    parameters = inspect.signature(function).parameters
    return name in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


def construct(creator: Callable[..., Any], kwargs: dict[str, Any], render_mode: str | None) -> Env:
    """Builds an environment in `render_mode`, or with None in one that opens no window."""
    declared = inspect.signature(creator).parameters.get("render_mode")
    by_default = kwargs.get("render_mode", declared.default if declared else None)
    by_name = takes(creator, "render_mode")
    if by_name and (render_mode or by_default in ("human", inspect.Parameter.empty)):
        offers_images = "rgb_array" in render_modes(creator)
        quiet = "rgb_array" if offers_images and by_default == "human" else None
        kwargs = {**kwargs, "render_mode": render_mode or quiet}
    try:
        env = creator(**kwargs)
    except TypeError as error:
        # A factory's **kwargs may end in a constructor that takes no render_mode.
        if declared or "render_mode" not in kwargs or "'render_mode'" not in str(error):
            raise
        env = creator(**{name: value for name, value in kwargs.items() if name != "render_mode"})

    if not isinstance(env, gymnasium.Env):
        if hasattr(env, "step") and hasattr(env, "reset"):
            raise EnvironmentFault(OLD_API)
        raise EnvironmentFault(f"It gave a {type(env).__name__}, which is no gymnasium.Env.")
    for name in ("observation_space", "action_space"):
        if not isinstance(getattr(env, name, None), gymnasium.Space):
            raise EnvironmentFault(f"Set self.{name} to a gymnasium.spaces space in __init__.")
    if not takes(env.unwrapped.reset, "seed"):
        raise EnvironmentFault(f"reset() takes no seed. {OLD_API}")
    if render_mode and env.render_mode != render_mode:
        env.unwrapped.render_mode = render_mode
    return _Checked(env)


def render_modes(owner: object) -> list[str]:
    metadata = getattr(owner, "metadata", None)
    if not isinstance(metadata, dict):
        return []
    return list(metadata.get("render_modes") or metadata.get("render.modes") or [])


class _Checked(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self._takes_options = takes(env.reset, "options")

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            seed_global_generators(seed)
            # For one that forgets to call super().reset(seed=seed).
            gymnasium.Env.reset(self.unwrapped, seed=seed)
        result: Any = self.env.reset(
            seed=seed, **({"options": options} if self._takes_options else {})
        )
        if not (
            isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict | None)
        ):
            raise EnvironmentFault(f"reset() did not return (observation, info). {OLD_API}")
        return result[0], result[1] or {}

    def step(self, action: Any) -> Step:
        result: Any = self.env.step(action)
        if not isinstance(result, tuple | list) or len(result) != 5:
            raise EnvironmentFault(f"step() did not return five values. {OLD_API}")
        observation, reward, terminated, truncated, info = result
        if isinstance(reward, np.ndarray) and reward.size == 1:
            reward = reward.item()
        if not hasattr(reward, "__float__") or np.ndim(reward):
            raise EnvironmentFault(
                f"step() returned the reward {reward!r:.80}. It must be a number."
            )
        return observation, reward, bool(terminated), bool(truncated), info or {}

    def render(self) -> Any:
        mode = inspect.signature(self.env.render).parameters.get("mode")
        return self.env.render(**({"mode": self.render_mode} if mode else {}))
