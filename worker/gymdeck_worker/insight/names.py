"""What to call each number that a policy observes, and each action that it has."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np

from gymdeck_worker.arrays import Array
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.spaces.actions import Actions
from gymdeck_worker.spaces.structure import Numeric, leaves


class _Names(NamedTuple):
    observations: str = ""
    actions: str = ""


_LANDER = "x, y, x velocity, y velocity, angle, angular velocity, left leg, right leg"
_LEGS = ", ".join(
    f"hip {n} angle, hip {n} speed, knee {n} angle, knee {n} speed, foot {n} down" for n in (1, 2)
)
_LIDAR = ", ".join(f"lidar {n}" for n in range(10))
_BY_PREFIX = {
    "CartPole-": _Names(
        "cart position, cart velocity, pole angle, pole velocity", "push left, push right"
    ),
    "Pendulum-": _Names("cos angle, sin angle, angular velocity", "torque"),
    "Acrobot-": _Names(
        "cos angle 1, sin angle 1, cos angle 2, sin angle 2, velocity 1, velocity 2",
        "turn clockwise, rest, turn anticlockwise",
    ),
    "MountainCar-": _Names("position, velocity", "push left, coast, push right"),
    "MountainCarContinuous-": _Names("position, velocity", "throttle"),
    "FrozenLake": _Names("cell", "left, down, right, up"),
    "CliffWalking": _Names("cell", "up, right, down, left"),
    "Taxi-": _Names("state", "down, up, right, left, pick up, drop off"),
    "Blackjack-": _Names("own sum, dealer's card, usable ace", "stick, hit"),
    "LunarLander": _Names(_LANDER, "rest, left engine, main engine, right engine"),
    "BipedalWalker": _Names(
        f"hull angle, angular velocity, x velocity, y velocity, {_LEGS}, {_LIDAR}",
        "hip 1, knee 1, hip 2, knee 2",
    ),
    "CarRacing-": _Names("", "nothing, steer right, steer left, gas, brake"),
    "InvertedPendulum-": _Names("cart position, pole angle, cart velocity, pole velocity", "force"),
}
_WHEN_CONTINUOUS = {"LunarLander": "main engine, side engines", "CarRacing-": "steer, gas, brake"}


def of_observations(env: str, arena: Arena) -> list[str]:
    """One for each coordinate. An environment may give its own as `observation_names`."""
    if arena.observations.image:
        return []
    (size,) = arena.observations.shape
    if names := _given(arena, "observation_names", _known(env).observations):
        frames, rest = divmod(size, len(names))
        if not rest and (frames == 1 or arena.observations.space.shape == (frames, len(names))):
            ages = range(frames - 1, -1, -1)
            return [f"{name}, {age} back" if age else name for age in ages for name in names]
    names = []
    for path, leaf in leaves(arena.observations.space):
        if isinstance(leaf, Numeric):
            stem, count = ".".join(map(str, path)) or "observation", int(np.prod(leaf.shape or ()))
            names += [stem] if count == 1 else [f"{stem} {place}" for place in range(count)]
    return names


def of_actions(env: str, arena: Arena) -> list[str]:
    """One for each of a network's outputs. An environment may give its own as `action_names`."""
    own = Actions(arena.env.unwrapped.action_space)
    known = _known(env).actions
    if own.kind == "continuous":
        known = next((v for k, v in _WHEN_CONTINUOUS.items() if env.startswith(k)), known)
    names = _given(arena, "action_names", known)
    if len(names) != own.size:
        names = [f"action {place}" for place in range(own.size)]
        if own.kind == "multi":
            names = [
                f"action {i} = {n}" for i, count in enumerate(own.counts) for n in range(count)
            ]
    if (table := action_table(arena)) is not None:
        return [
            ", ".join(f"{name} {x:.2g}" for name, x in zip(names, row, strict=True) if x) or "rest"
            for row in table
        ]
    if own.outline == arena.actions.outline:
        return names
    return [f"action {place}" for place in range(arena.actions.size)]


def action_table(arena: Arena) -> Array | None:
    """The continuous action behind each choice, where a wrapper has made choices of them."""
    env: Any = arena.env
    while isinstance(env, gymnasium.Wrapper):
        if (
            isinstance(env, gymnasium.ActionWrapper)
            and arena.actions.kind == "discrete"
            and env.env.action_space == env.unwrapped.action_space != env.action_space
        ):
            return np.array([np.ravel(env.action(n)) for n in range(arena.actions.size)])
        env = env.env
    return None


def action_bounds(actions: Actions) -> list[tuple[float, float]] | None:
    if actions.kind != "continuous":
        return None
    low, high = (actions.numbers(np.full(actions.size, end)).tolist() for end in (-1, 1))
    return list(zip(low, high, strict=True))


def places(actions: Actions, action: Array) -> list[float]:
    """An action as places among the names, or as numbers in the environment's units."""
    if actions.kind == "continuous":
        return [float(x) for x in np.nan_to_num(actions.numbers(action))]
    return [float(x) for x in np.ravel(action) + np.cumsum([0, *actions.counts[:-1]])]


def _known(env: str) -> _Names:
    return next((names for key, names in _BY_PREFIX.items() if env.startswith(key)), _Names())


def _given(arena: Arena, entry: str, known: str) -> list[str]:
    own = arena.env.unwrapped.metadata.get(entry)
    return [str(name)[:80] for name in own] if own else known.split(", ") if known else []
