import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gymdeck_backend.viewing.charts import thin, trailing_mean

VALUES = st.floats(-1e6, 1e6) | st.sampled_from([math.nan, math.inf, -math.inf])
BOUND = st.none() | st.floats(-5, 200)


@settings(deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 3), VALUES), min_size=12, max_size=60),
    st.integers(1, 30),
    BOUND,
    BOUND,
)
def test_thinning_keeps_extremes_gaps_and_the_last_point(rows, points, start, end):
    x, y = np.cumsum([row[0] for row in rows], dtype=float), np.array([row[1] for row in rows])
    kept = thin(x, y, points, start, end)
    assert len(kept) <= max(points, 7)
    assert (np.diff(kept) > 0).all()
    inside = (x >= (-math.inf if start is None else start)) & (
        x <= (math.inf if end is None else end)
    )
    drawn = np.isin(np.arange(len(x)), kept) & inside
    finite = np.isfinite(y)
    assert len(kept) - drawn.sum() <= 2
    assert (drawn & ~finite).any() == (inside & ~finite).any()
    if (inside & finite).any():
        assert y[drawn & finite].max() == y[inside & finite].max()
        assert y[drawn & finite].min() == y[inside & finite].min()
        assert drawn[np.flatnonzero(inside)[-1]]


@settings(deadline=None)
@given(st.lists(VALUES, max_size=30), st.integers(1, 10), st.integers(1, 4))
def test_the_trailing_mean_is_of_the_finite_values_in_the_window(values, window, stride):
    at = np.arange(0, len(values), stride)
    windows = [list(filter(math.isfinite, values[max(0, i + 1 - window) : i + 1])) for i in at]
    expected = [math.fsum(each) / len(each) if each else math.nan for each in windows]
    means = trailing_mean(np.array(values, float), at, window)
    assert means.tolist() == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_a_huge_value_does_not_blur_later_means():
    assert trailing_mean(np.array([1e30, 1, 2, 4]), np.array([2, 3]), 2).tolist() == [1.5, 3]
