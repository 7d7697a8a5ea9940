"""From the marked nodes in a random sample to the most that the rest can hold.

"Marked" is any fixed property: wrongly predicted, a false alarm, a miss. A sample of v nodes holds k marked ones, and
the question is about the w nodes that were not drawn. Proofs: docs/appendix/guarantees.md#from-a-sample-to-a-bound.
"""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from scipy.special import betaincc, gammaln

from graphval.base.arrays import Floats, Ints
from graphval.base.errors import InputError

_SMALLEST_DELTA = 1e-200  # far smaller chances round to 0, which would rule out totals that are possible
_ROUNDING = 1e-10  # a chance that equals delta must not depend on the last digits of a logarithm


def most_marked(k: int, v: int, w: int, delta: float) -> int:
    """Exact, for a sample drawn uniformly from all v + w nodes."""

    def chance_of_so_few(total: int) -> float:
        seen = np.arange(max(0, total - w), k + 1)
        ways = _log_choose(v, seen) + _log_choose(w, total - seen)
        return float(np.exp(ways - _log_choose(v + w, total)).sum())

    return _largest_plausible(chance_of_so_few, k, w, delta) if v else w


def most_marked_pooled(k: int, v: int, w: int, rate: float, delta: float) -> int:
    """For independent uniform samples of several strata, each taking at least the share `rate` of its nodes.

    The count is then a sum of independent coin tosses: one for each marked node, or one for each drawn node. Hoeffding
    (1956) bounds its lower tail by that of a binomial with as many tosses and the same mean.
    """

    def chance_of_so_few(total: int) -> float:
        least_mean = rate * total
        if k > least_mean - 1:  # his theorem starts one below the mean
            return 1.0
        return min(_binomial_cdf(k, total, rate), _binomial_cdf(k, v, min(1.0, least_mean / v)))

    return _largest_plausible(chance_of_so_few, k, w, delta)


def _largest_plausible(chance_of_so_few: Callable[[int], float], k: int, w: int, delta: float) -> int:
    """The most marked nodes in the rest, among totals under which k or fewer are seen with chance over delta.

    That chance falls as the total rises. One that is not a number rules nothing out, which can only raise the bound.
    """
    require_computable(delta)

    def ruled_out(in_the_rest: int) -> bool:
        return chance_of_so_few(k + in_the_rest) <= delta * (1 + _ROUNDING)

    first_ruled_out = 1 + bisect_left(range(1, w + 1), True, key=ruled_out)  # w + 1 if none is
    return first_ruled_out - 1


def require_computable(delta: float) -> None:
    if delta < _SMALLEST_DELTA:
        raise InputError(f"A chance of {delta:.3g} is too small to compute with. Raise --delta, or share it less.")


def _log_choose(n: int, chosen: Ints | int) -> Floats:
    return np.asarray(gammaln(n + 1) - gammaln(chosen + 1) - gammaln(n - chosen + 1))


def _binomial_cdf(k: int, tosses: int, chance: float) -> float:
    return float(betaincc(k + 1, tosses - k, chance)) if k < tosses else 1.0
