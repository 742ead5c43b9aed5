"""Wrappers as data: each is a model of its settings that can apply itself."""

from gymdeck_worker.environments.wrappers.base import (
    WRAPPERS,
    Env,
    Step,
    Wrapper,
    apply_wrappers,
    read_wrappers,
)
from gymdeck_worker.environments.wrappers.everywhere import ActionRepeat, FrameStack
from gymdeck_worker.environments.wrappers.training import TimeLimit

__all__ = [
    "WRAPPERS",
    "ActionRepeat",
    "Env",
    "FrameStack",
    "Step",
    "TimeLimit",
    "Wrapper",
    "apply_wrappers",
    "read_wrappers",
]
