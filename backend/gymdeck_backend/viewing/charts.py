"""Thinning a series to what a chart can draw, without hiding a spike or a gap."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Indices = NDArray[np.intp]


def thin(x: Values, y: Values, points: int, start: float | None, end: float | None) -> Indices:
    """Which points to draw, in order. `x` never falls."""
    first = 0 if start is None else int(np.searchsorted(x, start, "left"))
    stop = len(x) if end is None else int(np.searchsorted(x, end, "right"))
    if stop < first:
        return np.arange(0)
    # With its neighbours, so that the line reaches the edges of the chart.
    wide = np.arange(max(first - 1, 0), min(stop + 1, len(x)))
    if len(wide) <= max(points, 2):
        return wide
    inside = first + _extremes(x[first:stop], y[first:stop], points - 4)
    return np.unique(np.concatenate([[wide[0], first], inside, [stop - 1, wide[-1]]]))


def _extremes(x: Values, y: Values, points: int) -> Indices:
    """The lowest and highest point of each equally wide bucket, and one that is not finite."""
    gaps = ~np.isfinite(y)
    has_gaps = bool(gaps.any())
    lows, highs = (np.where(gaps, np.inf, y), np.where(gaps, -np.inf, y)) if has_gaps else (y, y)
    buckets = max(1, points // (3 if has_gaps else 2))
    inner_edges = np.searchsorted(x, np.linspace(x[0], x[-1], buckets + 1)[1:-1])
    kept = []
    for first, stop in pairwise(np.unique([0, *inner_edges, len(x)]).tolist()):
        kept += [first + lows[first:stop].argmin(), first + highs[first:stop].argmax()]
        if has_gaps and gaps[first:stop].any():
            kept.append(first + gaps[first:stop].argmax())
    return np.array(kept, np.intp)


def trailing_mean(y: Values, at: Indices, window: int) -> Values:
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
