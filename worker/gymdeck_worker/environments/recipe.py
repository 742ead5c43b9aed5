"""How to make an environment, with its wrappers."""

import copy
import math
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import gymnasium
from gymnasium.envs.registration import load_env_creator

from gymdeck.messages.spec import RunSpec, Settings
from gymdeck_worker.environments import foreign
from gymdeck_worker.environments.arguments import as_meant
from gymdeck_worker.environments.builtin import BUILT_IN, REMEMBER_EPISODES
from gymdeck_worker.environments.wrappers import (
    ActionRepeat,
    Env,
    FrameStack,
    Wrapper,
    apply_wrappers,
    read_wrappers,
)


@dataclass(frozen=True)
class Recipe:
    env: str
    kwargs: Settings
    wrappers: list[Settings]

    @classmethod
    def for_training(cls, spec: RunSpec) -> "Recipe":
        return cls(spec.env, spec.env_kwargs, spec.wrappers)

    @classmethod
    def for_evaluation(cls, spec: RunSpec) -> "Recipe":
        return cls(spec.env, spec.env_kwargs | spec.eval_env_kwargs, spec.wrappers)

    @cached_property
    def chosen(self) -> list[Wrapper]:
        return read_wrappers(self.wrappers)

    @property
    def creator(self) -> Callable[..., Any]:
        entry = gymnasium.spec(self.env).entry_point
        return load_env_creator(entry) if isinstance(entry, str) else entry  # type: ignore[return-value]

    @property
    def frames_per_step(self) -> int:
        return math.prod(each.frames for each in self.chosen if isinstance(each, ActionRepeat))

    @property
    def stack(self) -> int:
        """How many frames an observation has, where all but the last repeat the one before it."""
        for wrapper in reversed(self.chosen):
            if isinstance(wrapper, FrameStack):
                return wrapper.frames
            if isinstance(wrapper, ActionRepeat):
                break
        return 1

    def make(self, render_mode: str | None = None) -> Env:
        """The environment as the policy sees it: without the wrappers that are for training."""
        if self.env in REMEMBER_EPISODES:
            env: Env = _NewEachEpisode(lambda: self._bare(render_mode))
        else:
            env = self._bare(render_mode)
        try:
            return apply_wrappers(env, self.chosen, training_only=False)
        except BaseException:
            env.close()
            raise

    def _bare(self, render_mode: str | None) -> Env:
        spec, creator = gymnasium.spec(self.env), self.creator
        kwargs = as_meant(creator, copy.deepcopy(self.kwargs))
        kwargs.pop("render_mode", None)
        if mujoco := sys.modules.get("mujoco"):
            # Otherwise it writes a log file into the user's current folder.
            mujoco.set_mju_user_warning(warnings.warn)
        if self.env in BUILT_IN:
            kwargs["render_mode"] = render_mode
        else:
            spec = replace(
                spec, entry_point=lambda **all_: foreign.construct(creator, all_, render_mode)
            )
        options: dict[str, Any] = {"disable_env_checker": True, **kwargs}
        return gymnasium.make(replace(spec, order_enforce=False), **options)


class _NewEachEpisode(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, make: Callable[[], Env]) -> None:
        super().__init__(make())
        self._make, self._used = make, False

    def reset(self, **options: Any) -> tuple[Any, dict[str, Any]]:
        if self._used:
            self.env.close()
            self.env = self._make()
        self._used = True
        return self.env.reset(**options)
