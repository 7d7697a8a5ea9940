"""Accepting predictions unseen: the most that can be, with at most a given share of them wrong.

The candidates are the surest tenth, the surest fifth and so on. They are fixed before the sample is read, and each
is bounded at an equal share of delta, so all the bounds hold together and any may be chosen.
Proof: docs/appendix/decisions.md#accepting-unseen.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Floats, Mask
from graphval.bounds.statements import Statement
from graphval.bounds.strata import Sample
from graphval.bounds.tail import most_marked

SHARES = (1.0, 0.97, 0.94, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.35, 0.2, 0.1)
NAME = "max_accepted_errors"
_MOST_GROWTH = 1000


@dataclass(frozen=True, eq=False)
class Acceptance:
    accepted: Mask
    statement: Statement
    growth: float | None = None  # if none is accepted: about how many times as large a sample would accept some


def accept(sample: Sample, wrong: Mask, sureness: Floats, eligible: Mask, rate: float, delta: float) -> Acceptance:
    """`wrong` marks the drawn nodes that are or may be wrong. Only `eligible` nodes are accepted, drawn or not.

    `sureness` orders the drawn nodes and the rest alike, and must not depend on which were drawn.
    """
    nodes, share = np.flatnonzero(sample.drawn | sample.rest), delta / len(SHARES)
    place = np.full(len(wrong), np.inf)
    place[nodes[np.argsort(-sureness[nodes], kind="stable")]] = np.arange(len(nodes)) / len(nodes)
    growths = []
    for surest in SHARES:
        candidate = place < surest
        accepted, seen = candidate & eligible, candidate & sample.drawn
        most = sample.most_marked(wrong, share, candidate) + int((accepted & seen & wrong).sum())
        if accepted.any() and most <= rate * accepted.sum():
            return Acceptance(accepted, Statement(name=NAME, value=most, of=int(accepted.sum()), delta=delta))
        growths.append(_growth(int((seen & wrong).sum()), int(seen.sum()), int(accepted.sum()), rate, share))
    nothing = Statement(name=NAME, value=0, of=0, delta=delta)
    return Acceptance(np.zeros_like(wrong), nothing, min(filter(None, growths), default=None))


def surest(
    confidence: Floats, among: Mask, rate: float, weights: Floats | None = None, wrong: Mask | None = None
) -> Mask:
    """The most of the surest nodes that seem to err at half of `rate`. It is a plan, and promises nothing.

    It goes by the `wrong` among a sample with these `weights` or, without one, by the model's own confidence. Since
    models can be too modest, that takes at least half.
    """
    nodes = np.flatnonzero(among)
    nodes = nodes[np.argsort(-confidence[nodes], kind="stable")]
    if weights is None or wrong is None:
        within = np.cumsum(1 - confidence[nodes], dtype=np.float64) <= rate / 2 * np.arange(1, len(nodes) + 1)
        within[: len(nodes) // 2] = True
    else:
        within = np.cumsum((weights * wrong)[nodes]) <= rate / 2 * np.cumsum(weights[nodes])
    planned = np.zeros_like(among)
    planned[nodes[: np.flatnonzero(within).max(initial=-1) + 1]] = True
    return planned


def _growth(k: int, v: int, w: int, rate: float, delta: float) -> float | None:
    """The least multiple of this sample that would show `rate`, if it erred as often as this one."""
    if not v or k >= rate * v:
        return None
    multiples = np.geomspace(1.1, _MOST_GROWTH, 100)

    def enough(multiple: float) -> bool:
        return most_marked(round(k * multiple), round(v * multiple), w, delta) <= rate * w

    at = bisect_left(multiples.tolist(), True, key=enough)
    return float(multiples[at]) if at < len(multiples) else None
