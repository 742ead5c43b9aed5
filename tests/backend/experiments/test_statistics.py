import math
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from gymdeck_backend.experiments.comparing import statistics
from gymdeck_backend.experiments.comparing.statistics import ERROR_RATE, WORST
from gymdeck_backend.experiments.comparing.verdict import rank, winner_of

SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "skewed": lambda rng, size: rng.lognormal(size=size),
    "mostly perfect": lambda rng, size: np.minimum(500, rng.normal(600, 250, size)),
    "all or nothing": lambda rng, size: rng.choice([9.0, 500.0], size),
    "some fail": lambda rng, size: np.where(rng.random(size) < 0.3, WORST, rng.normal(size=size)),
}


@pytest.mark.parametrize(
    ("values", "iqm", "reach"),
    [
        # Nothing is cut: s = 10, and t(2) = 4.3027.
        ([30, 10, 20], 20, 4.3027 * 10 / math.sqrt(3)),
        # Winsorised to 2, 2, 3, 4, 4, whose squares about their mean add up to 4.
        ([1, 2, 3, 4, 5], 3, 4.3027 * math.sqrt(4 / (3 * 2))),
        ([WORST, 2, 3, 4, 5], 3, 4.3027 * math.sqrt(4 / (3 * 2))),
        # The middle ties, so the plain interval holds: s² = 200² / 5, and t(4) = 2.776445.
        ([300, 500, 500, 500, 500], 500, 2.776445 * 40),
        # Winsorised to 4, 4, 4, 4, 5, 6, 7, 8, 9, 9, 9, 9: 55, and t(5) = 2.5706.
        ([*range(1, 13)], 6.5, 2.5706 * math.sqrt(55 / (6 * 5))),
    ],
)
def test_the_interquartile_mean_and_its_interval_match_worked_examples(values, iqm, reach):
    found = statistics.estimate(values)
    assert found.iqm == pytest.approx(iqm) == stats.trim_mean(values, 0.25)
    assert (found.low, found.high) == pytest.approx((iqm - reach, iqm + reach), abs=1e-3)


@pytest.mark.parametrize(
    ("values", "iqm"),
    [
        ([500] * 3, 500),
        ([7], 7),
        ([WORST, 1, 2], None),
        ([], None),
    ],
)
def test_no_interval_is_made_up(values, iqm):
    assert dict(statistics.estimate(values)) == {"iqm": iqm, "low": None, "high": None}


@pytest.mark.parametrize("seeds", [3, 4, 5, 10, 20])
def test_the_interval_covers_the_truth_at_few_seeds(seeds):
    found = map(statistics.estimate, np.random.default_rng(0).normal(size=(4000, seeds)))
    assert np.mean([each.low <= 0 <= each.high for each in found]) >= 0.94


@pytest.mark.parametrize(
    ("one", "other", "probability", "p_value"),
    [
        ((4, 5, 6), (1, 2, 3), 1, 2 / 20),
        ((5, 6, 7, 8), (1, 2, 3, 4), 1, 2 / 70),
        ((3, 5, 6), (1, 2, 4), 8 / 9, 4 / 20),
        # Of 70 ways to take four, five take them all from the five 500s.
        ((500, 500, 500, 500), (500, 20, 20, 20), 14 / 16, 10 / 70),
        ((500, 500, 500), (500, 500, 500), 1 / 2, 1),
        ((1, 2), (WORST, WORST, 3), 4 / 6, 0.6),
    ],
)
def test_the_test_matches_counting_by_hand(one, other, probability, p_value):
    assert statistics.improvement(one, other) == pytest.approx(probability)
    assert statistics.p_value(one, other) == pytest.approx(p_value)
    assert statistics.p_value(other, one) == pytest.approx(p_value)


def test_the_test_matches_scipy_and_plain_enumeration():
    rng = np.random.default_rng(1)
    for sizes, method in [((10, 7), "exact"), ((25, 25), "exact"), ((40, 30), "asymptotic")]:
        one, other = rng.normal(0.5, size=sizes[0]), rng.normal(size=sizes[1])
        if method == "asymptotic":
            one, other = one.round(), other.round()
        expected = stats.mannwhitneyu(one, other, method=method).pvalue
        assert statistics.p_value(tuple(one), tuple(other)) == pytest.approx(expected)
    tied = [3, 3, 2, 3, 1, 0, 1, 1, 2, 0, 3]
    ranks = stats.rankdata(tied)
    sums = np.array([sum(each) for each in combinations(ranks, 5)])
    expected = 2 * np.mean(sums >= ranks[:5].sum())
    assert statistics.p_value(tuple(tied[:5]), tuple(tied[5:])) == pytest.approx(expected)


def test_holms_correction_matches_a_worked_example():
    assert statistics.holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
    assert [statistics.seeds_needed(pairs) for pairs in (1, 3, 6, 10)] == [4, 5, 5, 6]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("variants", "seeds"), [(2, 3), (2, 5), (2, 10), (4, 3), (4, 5), (4, 10)])
def test_alike_variants_are_told_apart_no_more_often_than_stated(shape, variants, seeds):
    trials = 1000 if variants == 2 else 250
    worlds = SHAPES[shape](np.random.default_rng(seeds), (trials, variants, seeds))
    claims = sum(any(pair.significant for pair in rank([*map(tuple, each)])) for each in worlds)
    # The true rate is under the stated one. This allows only for the simulation's own noise.
    assert stats.binomtest(claims, trials, ERROR_RATE, alternative="greater").pvalue > 0.01
    assert seeds > 3 or claims == 0


def test_ten_seeds_find_a_gap_of_two_standard_deviations():
    worlds = np.random.default_rng(0).normal([[0], [2]], 1, (500, 2, 10))
    assert np.mean([winner_of(rank([*map(tuple, each)]), 2) == 1 for each in worlds]) >= 0.8
