"""One bound from uniform samples of several strata, such as cohorts."""

from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.bounds.tail import most_marked, most_marked_pooled

_NOMINAL_RATE = 0.1  # plans are compared at this share of marked nodes, since they may not look at the real one
_MOST_POOLS = 6
_MOST_CUTS = 48


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """Within each stratum, the `drawn` nodes are a uniform subset of the drawn and the `rest` together."""

    strata: Ints
    drawn: Mask
    rest: Mask
    pool: bool = True  # otherwise each stratum is bounded alone, at an equal share of delta

    def counts(self, nodes: Mask) -> Ints:
        return np.bincount(self.strata[nodes], minlength=int(self.strata.max()) + 1)

    def most_marked(self, marked: Mask, delta: float, among: Mask | bool = True) -> int:
        """The most marked nodes in the rest. `marked` is read where drawn; `among` must not depend on the draw."""
        drawn = self.drawn & among
        v, w, k = self.counts(drawn), self.counts(self.rest & among), self.counts(drawn & marked)
        pools = plan_pools(v, w, delta) if self.pool else [np.array([s]) for s in np.flatnonzero(w)]
        most = int(w.sum())
        for pool in pools:
            sums = int(k[pool].sum()), int(v[pool].sum()), int(w[pool].sum())
            if len(pool) == 1:
                most += most_marked(*sums, delta / len(pools)) - sums[2]
            else:
                rate = float((v[pool] / (v[pool] + w[pool])).min())
                most += most_marked_pooled(*sums, rate, delta / len(pools)) - sums[2]
        return most

    def written_off(self, delta: float) -> Ints:
        """The strata whose rest counts as wholly marked."""
        v, w = self.counts(self.drawn), self.counts(self.rest)
        return np.setdiff1d(np.flatnonzero(w), [s for pool in plan_pools(v, w, delta) for s in pool])

    def estimate(self, marked: Mask) -> float | None:
        """The likely number of marked nodes in the rest. A stratum with no sample takes the overall share."""
        v, w, k = self.counts(self.drawn), self.counts(self.rest), self.counts(self.drawn & marked)
        if not v.any():
            return None
        return float(w @ np.where(v > 0, k / np.maximum(v, 1), k.sum() / v.sum()))


def draw_from_strata(strata: Ints, candidates: Mask, sizes: Ints, rng: np.random.Generator) -> Mask:
    """`sizes[s]` of the candidates in each stratum s, uniformly."""
    lots = np.zeros(len(strata))
    lots[rng.permutation(np.flatnonzero(candidates))] = np.arange(candidates.sum())
    return lowest_of_strata(strata, candidates, sizes, lots)


def lowest_of_strata(strata: Ints, candidates: Mask, sizes: Ints, lots: Floats) -> Mask:
    """In each stratum s, the `sizes[s]` candidates with the lowest lots."""
    nodes = np.flatnonzero(candidates)
    nodes = nodes[np.lexsort((lots[nodes], strata[nodes]))]
    rank = np.arange(len(nodes)) - np.searchsorted(strata[nodes], strata[nodes])
    drawn = np.zeros(len(strata), dtype=bool)
    drawn[nodes[rank < sizes[strata[nodes]]]] = True
    return drawn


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
    k = _NOMINAL_RATE * np.maximum(drawn - drawn[:, None], 0)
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
