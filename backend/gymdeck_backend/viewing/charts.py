"""Thinning a series to what a chart can draw, without hiding a spike or a gap.

A series is gone through a block at a time, so that a long one takes no more memory than a short.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gymdeck_backend.storage.series import BLOCK, VALUE, Rows

Values = NDArray[np.float64]
Indices = NDArray[np.intp]


class Source(Protocol):
    """A series' rows, in memory or stored."""

    def __len__(self) -> int: ...
    def __getitem__(self, part: slice, /) -> Rows: ...


class Points(NamedTuple):
    x: Values
    y: Values
    mean: Values


def thin(
    rows: Source, column: int, points: int, start: float | None, end: float | None, window: int
) -> Points:
    """The points to draw, in order. The `column` that gives x never falls."""

    def x_at(index: int) -> float:
        return float(rows[index : index + 1][0, column])

    places = range(len(rows))
    first = 0 if start is None else bisect_left(places, start, key=x_at)
    stop = len(rows) if end is None else bisect_right(places, end, key=x_at)
    # With its neighbours, so that the line reaches the edges of the chart.
    wide = places[max(first - 1, 0) : stop + 1 if first <= stop else 0]
    if len(wide) <= max(points, 2):
        return sample(rows, column, wide, window, lambda x, _: np.arange(len(x)))

    low, high = x_at(first), x_at(stop - 1)
    # A gap takes a third point in its bucket, and whether there is one shows only at the end.
    whole, gapped = (np.linspace(low, high, max(1, (points - 4) // n) + 1)[1:-1] for n in (2, 3))
    fine = np.union1d(whole, gapped)

    def candidates(x: Values, y: Values) -> Indices:
        inside = slice(np.searchsorted(x, low, "left"), np.searchsorted(x, high, "right"))
        ends = np.clip([0, 1, len(x) - 2, len(x) - 1], 0, len(x) - 1)
        return np.union1d(ends, inside.start + _extremes(x[inside], y[inside], fine))

    found = sample(rows, column, wide, window, candidates)
    first, stop = first - wide.start, len(found.x) - (wide.stop - stop)
    x, y = found.x[first:stop], found.y[first:stop]
    inner = first + _extremes(x, y, whole if np.isfinite(y).all() else gapped)
    kept = np.union1d([0, first, stop - 1, len(found.x) - 1], inner)
    return Points(*(each[kept] for each in found))


def sample(
    rows: Source, column: int, span: range, window: int, pick: Callable[[Values, Values], Indices]
) -> Points:
    """The points that `pick` chooses, in order, from the x and y of each block of the `span`."""
    parts = [np.empty((3, 0))]
    before = rows[max(span.start + 1 - window, 0) : span.start][:, VALUE]
    for first in span[::BLOCK]:
        block = rows[first : min(first + BLOCK, span.stop)]
        x, y = np.ascontiguousarray(block[:, column]), np.concatenate([before, block[:, VALUE]])
        at = pick(x, y[len(before) :])
        parts.append(np.array([x[at], y[len(before) + at], _means(y, len(before) + at, window)]))
        before = y[-window:]
    return Points(*np.hstack(parts))


def _extremes(x: Values, y: Values, edges: Values) -> Indices:
    """The lowest and highest point between each two edges, and one that is not finite."""
    gaps = ~np.isfinite(y)
    has_gaps = bool(gaps.any())
    lows, highs = (np.where(gaps, np.inf, y), np.where(gaps, -np.inf, y)) if has_gaps else (y, y)
    kept = []
    for first, stop in pairwise(np.union1d([0, len(x)], np.searchsorted(x, edges)).tolist()):
        kept += [first + lows[first:stop].argmin(), first + highs[first:stop].argmax()]
        if has_gaps and gaps[first:stop].any():
            kept.append(first + gaps[first:stop].argmax())
    return np.array(kept, np.intp)


def _means(y: Values, at: Indices, window: int) -> Values:
    """At each index, the mean of the finite values among the last `window`."""
    # Each window is summed by itself: in a running sum, one huge value would blur all after it.
    bounds = np.column_stack([np.maximum(at + 1 - window, 0), at + 1]).ravel()
    padded = np.append(y, 0)
    finite = np.isfinite(padded)
    padded[~finite] = 0
    with np.errstate(invalid="ignore", over="ignore"):
        sums = np.add.reduceat(padded, bounds)[::2]
        means: Values = sums / np.add.reduceat(finite, bounds, dtype=np.int32)[::2]
    return means
