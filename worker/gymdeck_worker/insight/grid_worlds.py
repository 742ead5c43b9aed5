"""The layouts of Gymnasium's grid worlds."""

from typing import Any, Literal, NamedTuple

import numpy as np
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

Kind = Literal["open", "start", "goal", "hazard"]
_STOPS = ["red", "green", "yellow", "blue"]
_ABOARD = 4


class Tile(NamedTuple):
    state: int
    kind: Kind = "open"
    label: str = ""
    wall: bool = False


class Layout(NamedTuple):
    columns: int
    tiles: list[Tile]
    layers: list[str] = []
    layer: int = 0


def layout_of(env: Any, layer: int | None, first_state: int) -> Layout | None:
    if isinstance(env, FrozenLakeEnv):
        kinds: dict[str, Kind] = {"S": "start", "G": "goal", "H": "hazard"}
        marks = np.ravel(env.desc).astype(str).tolist()
        return Layout(env.ncol, [Tile(n, kinds.get(mark, "open")) for n, mark in enumerate(marks)])
    if isinstance(env, CliffWalkingEnv):
        cliff = [Tile(n, "hazard") for n in range(37, 47)]
        return Layout(12, [*map(Tile, range(36)), Tile(36, "start"), *cliff, Tile(47, "goal")])
    return _taxi(env, layer, first_state) if isinstance(env, TaxiEnv) else None


def _taxi(env: Any, layer: int | None, first_state: int) -> Layout:
    """A layer for each place of the passenger and each destination."""
    errands = [(place, goal) for place in range(5) for goal in range(4) if place != goal]
    if layer is None or layer >= len(errands):
        _, _, place, goal = env.decode(first_state)
        layer = errands.index((place, goal))
    place, goal = errands[layer]
    labels = {stop: name[0].upper() for stop, name in zip(env.locs, _STOPS, strict=True)}
    target = env.locs[goal if place == _ABOARD else place]
    tiles = [
        Tile(
            env.encode(row, column, place, goal),
            "start" if (row, column) == target else "open",
            labels.get((row, column), ""),
            column < 4 and env.desc[1 + row, 2 * column + 2] == b"|",
        )
        for row in range(5)
        for column in range(5)
    ]
    titles = [
        f"Passenger {'aboard' if at == _ABOARD else f'at {_STOPS[at]}'}, bound for {_STOPS[to]}"
        for at, to in errands
    ]
    return Layout(5, tiles, titles, layer)
