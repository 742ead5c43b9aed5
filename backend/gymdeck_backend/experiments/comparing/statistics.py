"""Estimates and tests that hold at few seeds. Higher is better, and `WORST` is no result at all.

SciPy takes a second to import, so that waits until it is needed. Call these off the event loop.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import count

import numpy as np

from gymdeck.messages.comparison import Estimate

ERROR_RATE = 0.05
WORST = -math.inf
_RESAMPLES = 9999
_LARGE = 25

Sample = tuple[float, ...]


def estimate(values: Sequence[float]) -> Estimate:
    """The interquartile mean with Tukey and McLaughlin's t interval for trimmed means."""
    ordered = np.sort(values)
    size, cut = len(ordered), len(ordered) // 4
    middle = ordered[cut : size - cut]
    if not size or not np.isfinite(middle).all():
        return Estimate(iqm=None, low=None, high=None)
    if middle[0] == middle[-1]:
        # Three seeds at 500 do not show that the next would be, as a width of zero would claim.
        return Estimate(iqm=middle[0], low=None, high=None)
    from scipy import stats

    # Yuen's form of the error, which allows for a cut that is less than a whole quarter.
    spread = np.clip(ordered, middle[0], middle[-1]).var() * size
    error = math.sqrt(spread / (len(middle) * (len(middle) - 1)))
    iqm, reach = middle.mean(), error * stats.t.ppf(1 - ERROR_RATE / 2, len(middle) - 1)
    return Estimate(iqm=iqm, low=iqm - reach, high=iqm + reach)


def improvement(one: Sample, other: Sample) -> float:
    """The probability that a value of `one` beats a value of `other`, with a tie as half."""
    return float(np.mean(np.greater.outer(one, other) + np.equal.outer(one, other) / 2))


@lru_cache(maxsize=10_000)
def p_value(one: Sample, other: Sample) -> float:
    """Mann and Whitney's two-sided test. It assumes nothing about the shape of the scores, which
    are often a mixture of perfect and hopeless."""
    from scipy import stats

    distinct = len({*one, *other})
    if distinct == 1:
        return 1.0
    ranks = stats.rankdata([*one, *other])
    samples = ranks[: len(one)], ranks[len(one) :]
    if min(len(one), len(other)) > _LARGE:
        return float(stats.mannwhitneyu(*samples, method="asymptotic").pvalue)
    if distinct == len(ranks):
        return float(stats.mannwhitneyu(*samples, method="exact").pvalue)
    # SciPy's exact method is wrong for ties; shuffling the ranks is not.
    shuffled = stats.permutation_test(
        samples, lambda first, _, axis: first.sum(axis), n_resamples=_RESAMPLES, rng=0
    )
    return float(shuffled.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected, so that the chance of any false claim among them all is the error rate."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values).tolist()):
        highest = max(highest, p_values[index] * (len(p_values) - rank))
        corrected[index] = min(1.0, highest)
    return corrected


def can_tell(one: int, other: int, pairs: int) -> bool:
    """Whether so many seeds could show a difference, even if all of one beat all of the other."""
    return 2 * pairs <= ERROR_RATE * math.comb(one + other, one)


def seeds_needed(pairs: int) -> int:
    return next(seeds for seeds in count(1) if can_tell(seeds, seeds, pairs))
