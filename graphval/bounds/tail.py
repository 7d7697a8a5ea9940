"""From the marked nodes in a random sample to the most that the rest can hold.

"Marked" is any fixed property: wrongly predicted, a false alarm, a miss. A sample of v nodes holds k marked
ones, and the question is about the w nodes that were not drawn.
"""

from bisect import bisect_left
from collections.abc import Callable

from scipy.stats import binom, hypergeom


def most_marked(k: int, v: int, w: int, delta: float) -> int:
    """Exact, for a sample drawn uniformly from all v + w nodes."""
    if v == 0:
        return w
    return _last_plausible(lambda total: hypergeom.cdf(k, v + w, total, v), k, w, delta)


def most_marked_pooled(k: int, v: int, w: int, rate: float, delta: float) -> int:
    """For independent uniform samples of several strata, each taking at least the share `rate` of its nodes.

    The count is then a sum of independent coin tosses, whose lower tail Hoeffding (1956) bounds by a binomial's.
    """

    def tail(total: int) -> float:
        if k > rate * total - 1:
            return 1.0
        return float(min(binom.cdf(k, total, rate), binom.cdf(k, v, min(1.0, rate * total / v))))

    return _last_plausible(tail, k, w, delta)


def _last_plausible(tail: Callable[[int], float], k: int, w: int, delta: float) -> int:
    # A tail that is not a number rejects nothing, which can only raise the bound.
    return bisect_left(range(1, w + 1), True, key=lambda rest: bool(tail(k + rest) <= delta))
