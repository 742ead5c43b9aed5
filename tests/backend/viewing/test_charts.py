import math
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gymdeck_backend.storage.series import STEP
from gymdeck_backend.viewing import charts

VALUES = st.floats(-1e6, 1e6) | st.sampled_from([math.nan, math.inf, -math.inf])
BOUND = st.none() | st.floats(-5, 200)
BLOCK = st.integers(1, 70)


def thin(x, y, points, start=None, end=None, window=1, block=1000):
    with patch.object(charts, "BLOCK", block):
        return charts.thin(np.column_stack([x, x, x, y]), STEP, points, start, end, window)


@settings(deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 3), VALUES), min_size=12, max_size=60),
    st.integers(1, 30),
    BOUND,
    BOUND,
    BLOCK,
)
def test_thinning_keeps_extremes_gaps_and_the_last_point(rows, points, start, end, block):
    x, y = np.cumsum([row[0] for row in rows], dtype=float), np.array([row[1] for row in rows])
    kept = thin(x, y, points, start, end, 5, block)
    assert np.array_equal(kept, thin(x, y, points, start, end, 5), equal_nan=True)
    assert len(kept.x) <= max(points, 7)
    assert (np.diff(kept.x) >= 0).all()
    low, high = -math.inf if start is None else start, math.inf if end is None else end
    inside, drawn = y[(low <= x) & (x <= high)], kept.y[(low <= kept.x) & (kept.x <= high)]
    assert len(kept.x) - len(drawn) <= 2
    assert np.isfinite(drawn).all() == np.isfinite(inside).all()
    assert np.array_equal(drawn[-1:], inside[-1:], equal_nan=True)
    if len(finite := inside[np.isfinite(inside)]):
        assert {finite.min(), finite.max()} <= set(drawn)


@settings(deadline=None)
@given(st.lists(VALUES, max_size=30), st.integers(1, 10), st.integers(1, 30), BOUND, BLOCK)
def test_the_trailing_mean_is_of_the_finite_values_in_the_window(
    values, window, points, start, block
):
    kept = thin(np.arange(len(values), dtype=float), values, points, start, None, window, block)
    at = kept.x.astype(int)
    windows = [list(filter(math.isfinite, values[max(0, i + 1 - window) : i + 1])) for i in at]
    expected = [math.fsum(each) / len(each) if each else math.nan for each in windows]
    assert kept.mean.tolist() == pytest.approx(expected, abs=1e-6, nan_ok=True)
    assert np.array_equal(kept.y, np.array(values)[at], equal_nan=True)


def test_a_huge_value_does_not_blur_later_means():
    assert thin(np.arange(4.0), [1e30, 1, 2, 4], 4, window=2).mean[2:].tolist() == [1.5, 3]
