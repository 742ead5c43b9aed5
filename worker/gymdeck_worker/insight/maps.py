"""What a policy does and expects, over a grid world or a plane through its observations."""

from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from gymdeck.messages.base import Refused
from gymdeck.messages.insight import MapAxis, MapCell, MapQuery, PolicyMap, Stress
from gymdeck.messages.jobs import DrawMap
from gymdeck_worker.arrays import Array
from gymdeck_worker.environments.arena import Arena
from gymdeck_worker.environments.recipe import Recipe
from gymdeck_worker.insight import names
from gymdeck_worker.insight.grid_worlds import Layout, layout_of
from gymdeck_worker.insight.mind import Mind, finite
from gymdeck_worker.insight.rehearsal import Rehearsal, random_observations
from gymdeck_worker.learning.grid import span

_CELLS_ACROSS = 40
_TRAIL_STEPS = 500
_FIRST_PLANES = {"CartPole-v1": (2, 3), "Pendulum-v1": (1, 2), "InvertedPendulum-v5": (1, 3)}


def draw(task: DrawMap, mind: Mind) -> PolicyMap:
    spec = task.spec
    if mind.trained.observations.image:
        raise Refused.because("env", "Pixels have no map. Inspect an episode instead.")
    with closing(Arena(Recipe.for_evaluation(spec), "coordinates", spec.action_mask)) as arena:
        rehearsal = Rehearsal(spec, mind.trained, arena, Stress())
        visited = [rehearsal.seen for _ in islice(rehearsal.play(0), _TRAIL_STEPS + 1)]
        path, layout = np.array(visited), None
        if isinstance(arena.observations.space, Discrete):
            layout = layout_of(arena.env.unwrapped, task.query.layer, int(path[0, 0]))
        drawn = (
            _world(mind, arena, layout, path) if layout else _plane(mind, arena, task.query, path)
        )
        return PolicyMap(
            snapshot=task.snapshot,
            observation_names=names.of_observations(spec.env, arena),
            action_names=names.of_actions(spec.env, arena),
            action_bounds=names.action_bounds(arena.actions),
            **drawn,
        )


def _cells(mind: Mind, rows: Array, masks: Array | None) -> dict[str, Any]:
    trained = mind.trained
    chosen = trained.policy.act(trained.observations.from_coordinates(rows), masks)
    values, scores, _ = mind.opinion(rows, masks)
    heights = scores.max(1) if values is None and scores is not None else values
    cells = [
        MapCell(
            choice=names.places(trained.actions, chosen[place]),
            value=None if heights is None else finite(heights[place]),
            kind=mind.standing(row),
            edges=mind.edges(row),
        )
        for place, row in enumerate(rows)
    ]
    return {"cells": cells, "value_kind": "score" if values is None else "value"}


def _world(mind: Mind, arena: Arena, layout: Layout, path: Array) -> dict[str, Any]:
    states = [tile.state for tile in layout.tiles]
    mask_of = getattr(arena.env.unwrapped, "action_mask", None) if mind.trained.masked else None
    masks = np.array([mask_of(state) for state in states], bool) if mask_of else None
    drawn = _cells(mind, np.array(states, np.float32)[:, None], masks)
    for cell, tile in zip(drawn["cells"], layout.tiles, strict=True):
        cell.kind, cell.label, cell.wall = tile.kind, tile.label, bool(tile.wall)
    places = [
        divmod(states.index(state), layout.columns) for state in path[:, 0] if state in states
    ]
    return drawn | {
        "columns": layout.columns,
        "axes": None,
        "layers": layout.layers,
        "layer": layout.layer,
        "trail": [(column + 0.5, row + 0.5) for row, column in places],
    }


def _plane(mind: Mind, arena: Arena, query: MapQuery, path: Array) -> dict[str, Any]:
    """The other numbers are held at their medians in the snapshot's own episode."""
    size = path.shape[1]
    if size < 2:
        raise Refused.because("env", "A map needs observations of at least two numbers.")
    usual = _FIRST_PLANES.get(mind.spec.env, (0, 1))
    x = usual[0] if query.x is None else query.x
    y = next(each for each in usual[::-1] if each != x) if query.y is None else query.y
    if x == y or max(x, y) >= size:
        raise Refused.because("x", f"Choose two different numbers from 0 to {size - 1}.")
    (across, columns), (up, height) = _axes(mind, arena, (x, y))
    rows = np.tile(np.sort(path, 0)[len(path) // 2], (height, columns, 1))
    rows[..., x] = _middles(across, columns)
    rows[..., y] = _middles(up, height)[::-1, None]
    trail = np.stack(
        [
            (path[:, x] - across.low) / (across.high - across.low) * columns,
            (up.high - path[:, y]) / (up.high - up.low) * height,
        ],
        axis=1,
    )
    plane = {"columns": columns, "axes": (across, up), "trail": trail.round(3).tolist()}
    return _cells(mind, rows.reshape(-1, size), None) | plane


def _axes(mind: Mind, arena: Arena, dimensions: tuple[int, int]) -> list[tuple[MapAxis, int]]:
    """The same for all snapshots of a run, so that the map holds still along the timeline."""
    axes, ranges, seen = [], arena.observations.ranges(), None
    for dimension in dimensions:
        low, high, count = ranges[dimension]
        if mind.grid:
            (low, high), count = mind.grid.bounds[dimension], mind.grid.buckets[dimension]
        elif not 0 < high - low < 1e6:
            seen = random_observations(mind.spec) if seen is None else seen
            low, high = span(seen[:, dimension])
        if count and count > 2 * _CELLS_ACROSS and not mind.grid:
            high, count = low + 2 * _CELLS_ACROSS, 2 * _CELLS_ACROSS
        cells = min(count or _CELLS_ACROSS, 2 * _CELLS_ACROSS)
        axes.append((MapAxis(dimension=dimension, low=low, high=high), cells))
    return axes


def _middles(axis: MapAxis, count: int) -> Array:
    return axis.low + (np.arange(count) + 0.5) * ((axis.high - axis.low) / count)
