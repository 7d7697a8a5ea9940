"""One bound from uniform samples of several strata, such as cohorts. Proof: docs/appendix/guarantees.md#strata.

Stratum s has v[s] drawn nodes, k[s] of them marked, and w[s] others.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.bounds.pools import NOMINAL_RATE, plan_pools
from graphval.bounds.tail import most_marked, most_marked_pooled
from graphval.bounds.weighted import most_marked_weighted

# False: each stratum alone. True: pools of like sampling rates. "weighted": the best of those and one weighted sum.
Pooling: TypeAlias = bool | Literal["weighted"]


@dataclass(frozen=True)
class Plan:
    """Groups of strata, each bounded at an equal share of delta. A stratum in none counts as wholly marked."""

    groups: list[Ints]
    weighted: bool = False

    def most_marked(self, k: Ints, v: Ints, w: Ints, delta: float) -> int:
        written_off = int(w.sum() - sum(w[group].sum() for group in self.groups))
        share = delta / max(len(self.groups), 1)
        return written_off + sum(self._in_group(k[group], v[group], w[group], share) for group in self.groups)

    def _in_group(self, k: Ints, v: Ints, w: Ints, delta: float) -> int:
        totals = int(k.sum()), int(v.sum()), int(w.sum())
        if len(k) == 1:
            return most_marked(*totals, delta)
        if self.weighted:
            return most_marked_weighted(k, v, w, delta)
        lowest_rate = float((v / (v + w)).min())
        return most_marked_pooled(*totals, lowest_rate, delta)


def plan_for(v: Ints, w: Ints, delta: float, pool: Pooling) -> Plan:
    """The plan reads no marked node, so choosing it spends no delta."""
    if not pool:
        return Plan(list(np.flatnonzero(w)[:, None]))
    pooled, sampled = Plan(plan_pools(v, w, delta)), np.flatnonzero((v > 0) & (w > 0))
    if pool != "weighted" or len(sampled) <= 1:
        return pooled
    nominal = np.diff(np.rint(NOMINAL_RATE * np.cumsum(v)), prepend=0).astype(np.int64)
    plans = [pooled, Plan([sampled], weighted=True), Plan(list(sampled[:, None]))]
    return min(plans, key=lambda plan: plan.most_marked(nominal, v, w, delta))


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """Within each stratum, the `drawn` nodes are a uniform subset of the drawn and the `rest` together."""

    strata: Ints
    drawn: Mask
    rest: Mask
    pool: Pooling = "weighted"

    def counts(self, nodes: Mask) -> Ints:
        return np.bincount(self.strata[nodes], minlength=int(self.strata.max()) + 1)

    def most_marked(self, marked: Mask, delta: float, among: Mask | bool = True) -> int:
        """The most marked nodes in the rest. `marked` is read where drawn; `among` must not depend on the draw."""
        drawn = self.drawn & among
        v, w, k = self.counts(drawn), self.counts(self.rest & among), self.counts(drawn & marked)
        return plan_for(v, w, delta, self.pool).most_marked(k, v, w, delta)

    def written_off(self, delta: float) -> Ints:
        """The strata whose rest counts as wholly marked."""
        v, w = self.counts(self.drawn), self.counts(self.rest)
        return np.setdiff1d(np.flatnonzero(w), [s for group in plan_for(v, w, delta, self.pool).groups for s in group])

    def estimate(self, marked: Mask) -> float | None:
        """The likely number of marked nodes in the rest. A stratum with no sample takes the overall share."""
        v, w, k = self.counts(self.drawn), self.counts(self.rest), self.counts(self.drawn & marked)
        if not v.any():
            return None
        return float(w @ np.where(v > 0, k / np.maximum(v, 1), k.sum() / v.sum()))


def allocate(size: int, counts: Ints, evenly: bool = False) -> Ints:
    """`size` shared `evenly` or by the square roots of `counts`. What a small stratum cannot take goes to the larger.

    That is between equal shares, which suit each stratum's own bound, and proportional ones, which suit their total.
    """
    sizes, claims = np.zeros_like(counts), np.sign(counts) * 1.0 if evenly else np.sqrt(counts)
    for stratum in np.argsort(counts, kind="stable")[np.count_nonzero(counts == 0) :]:
        sizes[stratum] = min(counts[stratum], np.ceil((size - sizes.sum()) * (claims[stratum] / claims.sum())))
        claims[stratum] = 0
    return sizes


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
