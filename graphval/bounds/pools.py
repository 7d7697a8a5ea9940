"""Which strata to bound together. Any plan made from counts alone is valid: this one aims at a low bound."""

import numpy as np

from graphval.base.arrays import Floats, Ints

NOMINAL_RATE = 0.1  # plans are compared at this share of marked nodes, since they may not look at the real one
_MOST_POOLS = 6
_MOST_CUTS = 48


def plan_pools(v: Ints, w: Ints, delta: float) -> list[Ints]:
    """Which strata to bound together, from their counts alone. Those in no pool count as wholly marked.

    A pool is held to its lowest sampling rate, and each further pool takes a share of delta. So strata are put in
    order of rate and cut where the anticipated bound is least.
    """
    usable = np.flatnonzero((v > 0) & (w > 0))
    if len(usable) <= 1:
        return [usable] if len(usable) else []
    rates = v[usable] / (v[usable] + w[usable])
    order, rates = usable[np.argsort(-rates, kind="stable")], -np.sort(-rates)
    drops = np.argsort(rates[1:] / rates[:-1], kind="stable")[: _MOST_CUTS // 2] + 1
    cuts = np.union1d(drops, np.linspace(0, len(order), _MOST_CUTS // 2).astype(int))
    drawn, rest = (np.r_[0, np.cumsum(counts[order])][cuts] for counts in (v, w))
    plans = [
        _best_cuts(_anticipated(drawn, rest, rates[cuts - 1], delta / pools), rest, pools)
        for pools in range(1, min(_MOST_POOLS, len(cuts) - 1) + 1)
    ]
    _, ends = min(plans)
    return [*np.split(order, cuts[ends])[:-1]]


def _anticipated(drawn: Ints, rest: Ints, rates: Floats, delta: float) -> Floats:
    """[i, j]: roughly the bound of a pool that runs from cut i to cut j."""
    k = NOMINAL_RATE * np.maximum(drawn - drawn[:, None], 0)
    surprise = -np.log(delta) * (1 - rates)
    bounds = np.minimum((k + np.sqrt(k * surprise) + surprise) / rates - k, rest - rest[:, None])
    return np.where(k > 0, bounds, np.inf)


def _best_cuts(costs: Floats, rest: Ints, pools: int) -> tuple[float, list[int]]:
    totals, previous = costs[0], []
    for _ in range(pools - 1):
        extended = totals[:, None] + costs
        totals = extended.min(axis=0)
        previous.append(extended.argmin(axis=0))
    totals = totals + rest[-1] - rest
    ends = [len(totals) - 1 - int(totals[::-1].argmin())]
    for came_from in reversed(previous):
        ends.insert(0, int(came_from[ends[0]]))
    return float(totals.min()), ends
