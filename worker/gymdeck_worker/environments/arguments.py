"""Reading the arguments that people give an environment's constructor."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gymdeck.messages.spec import Settings

_SWITCH = TypeAdapter(bool)
_NUMBER: TypeAdapter[int | float] = TypeAdapter(int | float)


def as_meant(creator: Callable[..., Any], given: Settings) -> Settings:
    """Text becomes a switch or a number where the default is one: to Python, "false" is true."""
    if not any(isinstance(value, str) for value in given.values()):
        return dict(given)
    defaults = {name: each.default for name, each in inspect.signature(creator).parameters.items()}
    defaults["max_episode_steps"] = 0
    return {name: _like(defaults.get(name), value) for name, value in given.items()}


def _like(default: object, value: Any) -> Any:
    if isinstance(value, str) and isinstance(default, int | float):
        # Other text, such as "auto", is the constructor's to judge.
        with suppress(ValidationError):
            if isinstance(default, bool):
                return _SWITCH.validate_python(value.strip())
            number = _NUMBER.validate_python(value.strip())
            return int(number) if isinstance(default, int) and number % 1 == 0 else number
    return value
