"""One Chernoff bound on the marked nodes of strata that were sampled at unequal rates.

Stratum s has K_s marked nodes, and its sample shows k_s. The estimate of their total K is Y = sum of k_s / rate_s.
For any tilt t > 0 and price m > 0, let G be the sum over strata of the largest value, over all K_s, of

    log E exp(-t k_s / rate_s) + m K_s.

Then E exp(m K - t Y - G) <= 1, so by Markov's inequality K < (t Y + G - log delta) / m with chance 1 - delta.
Each (t, m) fails only when Y is under some threshold. Those events are nested, so the best pair may be taken.
Proof: docs/appendix/guarantees.md#strata.
"""

import numpy as np

from graphval.base.arrays import Floats, Ints
from graphval.bounds.tail import require_computable

_TILTS = 48
_PRICES = np.linspace(-1, 1, 9)
_ZOOMS = 8


def most_marked_weighted(k: Ints, v: Ints, w: Ints, delta: float) -> int:
    """The most marked nodes among the w that were not drawn. Every stratum has a sample."""
    require_computable(delta)
    sizes, rates = v + w, v / (v + w)
    estimate = (k / rates).sum()
    tilts = np.geomspace(0.5 / sizes.sum(), 20 * rates.max(), _TILTS)[:, None]
    discounts = -np.expm1(-tilts[..., None] / rates).clip(-1 + 1e-12)  # 1 - exp(-t / rate), rounded down

    def ceilings(prices: Floats) -> Floats:
        """[tilt, price]: the bound on K."""
        gains = _largest_gains(prices[..., None], discounts, v, sizes).sum(axis=-1)
        return np.asarray((tilts * estimate + gains - np.log(delta)) / prices)

    prices, reach = np.minimum(tilts, 1.0), 8.0
    for _ in range(_ZOOMS):  # a poor search could only raise the bound
        tried = prices * np.exp(reach * _PRICES)
        prices, reach = np.take_along_axis(tried, ceilings(tried).argmin(axis=1)[:, None], axis=1), reach / 4
    return int(np.clip(np.floor(ceilings(prices).min()) - k.sum(), 0, w.sum()))


def _largest_gains(prices: Floats, discounts: Floats, v: Ints, sizes: Ints) -> Floats:
    """Each stratum's term of G, or more. Drawing with replacement can only raise the expectation (Hoeffding, 1963).

    The count is symmetric in drawn and marked nodes, so there is either a toss for each drawn node, at the share
    marked, or one for each marked node, at the share drawn.
    """
    worst_share = (1 / discounts - v / (prices * sizes)).clip(0, 1)
    by_drawn = v * np.log1p(-worst_share * discounts) + prices * sizes * worst_share
    by_marked = sizes * np.maximum(np.log1p(-v / sizes * discounts) + prices, 0)
    return np.asarray(np.minimum(by_drawn, by_marked))
