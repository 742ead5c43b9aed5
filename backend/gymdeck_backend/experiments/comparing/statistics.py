"""Estimates and tests that hold at few seeds. Higher is better, and `WORST` is no result at all.

Of SciPy only `special` is used, and late: `stats` takes a second to import, which the first
comparison would wait for. Call these off the event loop.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from gymdeck.messages.comparison import Estimate

ERROR_RATE = 0.05
WORST = -math.inf
_LARGE = 25

Sample = tuple[float, ...]


def estimate(values: Sequence[float]) -> Estimate:
    """The interquartile mean with Tukey and McLaughlin's interval for trimmed means, or with the
    plain t interval's width if that is greater."""
    ordered = np.sort(values)
    size, cut = len(ordered), len(ordered) // 4
    middle = ordered[cut : size - cut]
    if not size or not np.isfinite(middle).all():
        return Estimate(iqm=None, low=None, high=None)
    # Alone, the first covers as little as 90% when the middle seeds lie close or at a ceiling.
    reach = max(
        _reach(np.clip(ordered, middle[0], middle[-1]), len(middle)),
        _reach(np.maximum(ordered, ordered[np.isfinite(ordered)][0]), size),
    )
    if not reach:
        # Three seeds at 500 do not show that the next would be, as a width of zero would claim.
        return Estimate(iqm=middle[0], low=None, high=None)
    iqm = middle.mean()
    return Estimate(iqm=iqm, low=iqm - reach, high=iqm + reach)


def _reach(winsorised: NDArray[np.float64], kept: int) -> float:
    """Half the interval's width, in Yuen's form. If all are kept, it is the plain t interval's."""
    if winsorised[0] == winsorised[-1]:
        return 0
    from scipy.special import stdtrit

    error = math.sqrt(winsorised.var() * len(winsorised) / (kept * (kept - 1)))
    return float(error * stdtrit(kept - 1, 1 - ERROR_RATE / 2))


def improvement(one: Sample, other: Sample) -> float:
    """The probability that a value of `one` beats a value of `other`, with a tie as half."""
    return float(np.mean(np.greater.outer(one, other) + np.equal.outer(one, other) / 2))


@lru_cache(maxsize=10_000)
def p_value(one: Sample, other: Sample) -> float:
    """Mann and Whitney's two-sided test. It assumes nothing about the shape of the scores, which
    are often a mixture of perfect and hopeless."""
    one, other = sorted((one, other), key=len)
    pooled = np.sort([*one, *other])
    # Twice the mean rank of equal values, which is a whole number.
    ranks, own = (
        np.searchsorted(pooled, each, "left") + np.searchsorted(pooled, each, "right")
        for each in (pooled, np.array(one))
    )
    if ranks[0] == ranks[-1]:
        return 1.0
    total = int(own.sum())
    if len(one) > _LARGE:
        variance = ranks.var() * len(one) * len(other) / (len(pooled) - 1)
        distance = max(0, abs(total - len(one) * ranks.mean()) - 1)
        return math.erfc(distance / math.sqrt(2 * variance))
    # Exact, with ties too: in how many ways can so many of the ranks have each sum?
    ways = np.zeros((len(one) + 1, ranks[-len(one) :].sum() + 1))
    ways[0, 0] = 1
    for rank in ranks:
        ways[1:, rank:] += ways[:-1, :-rank]
    rarer = min(ways[-1, : total + 1].sum(), ways[-1, total:].sum())
    return min(1.0, float(2 * rarer / ways[-1].sum()))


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
