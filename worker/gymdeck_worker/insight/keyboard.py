"""From the keys that a person holds to an action."""

from typing import NamedTuple

import numpy as np

from gymdeck.messages.insight import Key
from gymdeck_worker.arrays import Array
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.insight import names
from gymdeck_worker.spaces.actions import Actions

LEFT, RIGHT, UP, DOWN = "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"


class _Choices(NamedTuple):
    keys: dict[str, int]
    idle: tuple[int, ...] = (0,)
    """Taken in turn while no key is held."""


class _Push(NamedTuple):
    does: str
    dimension: int
    to: float
    """Where -1 and 1 are the bounds."""


_CHOICES = {
    "CartPole-": _Choices({LEFT: 0, RIGHT: 1}, (0, 1, 1, 0)),
    "MountainCar-": _Choices({LEFT: 0, RIGHT: 2}, (1,)),
    "Acrobot-": _Choices({LEFT: 0, RIGHT: 2}, (1,)),
    "LunarLander": _Choices({LEFT: 1, UP: 2, RIGHT: 3}),
    "CarRacing-": _Choices({LEFT: 2, UP: 3, DOWN: 4, RIGHT: 1}),
    "FrozenLake": _Choices({LEFT: 0, UP: 3, DOWN: 1, RIGHT: 2}),
    "CliffWalking": _Choices({LEFT: 3, UP: 0, DOWN: 2, RIGHT: 1}),
    "Taxi-": _Choices({LEFT: 3, UP: 1, DOWN: 0, RIGHT: 2, "KeyP": 4, "KeyD": 5}),
    "Blackjack-": _Choices({"KeyH": 1, "KeyS": 0}),
}
_PUSHES = {
    "Pendulum-": {LEFT: _Push("turn anticlockwise", 0, 1), RIGHT: _Push("turn clockwise", 0, -1)},
    "MountainCarContinuous-": {LEFT: _Push("push left", 0, -1), RIGHT: _Push("push right", 0, 1)},
    "LunarLander": {
        LEFT: _Push("left engine", 1, -1),
        UP: _Push("main engine", 0, 1),
        RIGHT: _Push("right engine", 1, 1),
    },
    "CarRacing-": {
        LEFT: _Push("steer left", 0, -1),
        UP: _Push("gas", 1, 1),
        DOWN: _Push("brake", 2, 0.6),
        RIGHT: _Push("steer right", 0, 1),
    },
}
_PAIRS = [(LEFT, RIGHT), (DOWN, UP), ("KeyA", "KeyD"), ("KeyS", "KeyW")]


class Keyboard:
    """An unknown environment gets digits for its choices, or a pair of keys for each number."""

    def __init__(self, env: str, arena: Arena, action_names: list[str]) -> None:
        self._actions, self._table = arena.actions, names.action_table(arena)
        self._own = Actions(arena.env.unwrapped.action_space)
        self._choices, self._pushes = _Choices({}), {}
        pushes = next((keys for name, keys in _PUSHES.items() if env.startswith(name)), None)
        if self._actions.kind == "continuous" or (self._table is not None and pushes):
            self._pushes = pushes or {
                code: _Push(f"{name} {sign}", dimension, to)
                for dimension, (name, pair) in enumerate(zip(action_names, _PAIRS, strict=False))
                for code, sign, to in zip(pair, "−+", (-1, 1), strict=True)
            }
        elif self._actions.kind == "discrete":
            digits = _Choices({f"Digit{n + 1}": n for n in range(min(self._actions.size, 9))})
            known = (keys for name, keys in _CHOICES.items() if env.startswith(name))
            self._choices = next(known, digits) if self._table is None else digits
        self.keys = [
            *(Key(code=code, does=push.does) for code, push in self._pushes.items()),
            *(Key(code=code, does=action_names[n]) for code, n in self._choices.keys.items()),
        ]

    def action(self, held: list[str], step: int) -> Array:
        if not self._pushes:
            keys, idle = self._choices
            chosen = [idle[step % len(idle)], *(keys[code] for code in held if code in keys)]
            return np.full(self._actions.shape, chosen[-1])
        # At rest, each number is as near to 0 as its bounds allow.
        low, high = np.array(names.action_bounds(self._own) or [(-1, 1)]).T
        action: Array = np.clip((low + high) / np.minimum(low - high, -1e-9), -1, 1)
        for push in (self._pushes[code] for code in held if code in self._pushes):
            action[push.dimension] = push.to
        if self._table is None:
            return action.astype(np.float32)
        return np.asarray(((self._table - self._own.numbers(action)) ** 2).sum(1).argmin())
