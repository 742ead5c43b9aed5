"""Saving and restoring all that an object has learned or counted."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np


class Stateful:
    """Lists in `saved` the attributes that a checkpoint must hold, beyond its base classes'.

    Each is an array, a random generator, JSON data, or `Stateful` itself. One that is None,
    such as a part that is switched off, may be missing from a checkpoint.
    """

    saved: ClassVar[list[str]] = []

    def state(self, prefix: str = "") -> dict[str, Any]:
        state: dict[str, Any] = {}
        for name in self._saved_names():
            value = getattr(self, name)
            if isinstance(value, Stateful):
                state |= value.state(f"{prefix}{name}.")
            elif isinstance(value, np.random.Generator):
                state[prefix + name] = value.bit_generator.state
            else:
                state[prefix + name] = value.item() if isinstance(value, np.generic) else value
        return state

    def restore(self, state: Mapping[str, Any], prefix: str = "") -> None:
        for name in self._saved_names():
            value = getattr(self, name)
            if isinstance(value, Stateful):
                value.restore(state, f"{prefix}{name}.")
            elif isinstance(value, np.random.Generator):
                value.bit_generator.state = state[prefix + name]
            elif value is not None or prefix + name in state:
                setattr(self, name, state[prefix + name])

    def _saved_names(self) -> list[str]:
        return [name for base in type(self).__mro__ for name in vars(base).get("saved", ())]
