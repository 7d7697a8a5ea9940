"""A set of classes for each node, of which at most a given share miss the true class.

A class's *strangeness* at a node is 1 less its probability. The sets hold every class no stranger than the true class
of the (k+1)-th strangest sampled node, for the largest k whose bound is within the misses allowed. Too many misses
would put at most k sampled nodes among the k + allowed + 1 strangest of all, which is the event that the bound
excludes. Proof: docs/appendix/decisions.md#sets-of-classes.
"""

from bisect import bisect_left

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.bounds.statements import Statement
from graphval.bounds.strata import Sample
from graphval.bounds.tail import most_marked

NAME = "max_sets_missing"


def class_sets(
    sample: Sample, strangeness: Floats, truth: Ints, complete: bool, rate: float, delta: float
) -> tuple[Mask, Statement]:
    """[node, class] for the sample's rest. Each stratum has its own threshold, and an equal share of delta.

    `truth` is read where drawn, and -1 is a class that no set holds. An infinite strangeness keeps a class out of
    every set. `complete` says that there is no class but those of the columns, so that a full set cannot miss.
    """
    sets, missing = np.zeros(strangeness.shape, dtype=bool), 0
    strata = np.flatnonzero(sample.counts(sample.rest))
    for stratum in strata:
        drawn, rest = (np.flatnonzero(nodes & (sample.strata == stratum)) for nodes in (sample.drawn, sample.rest))
        seen = np.sort(np.where(truth[drawn] >= 0, strangeness[drawn, truth[drawn]], np.inf))[::-1]
        allowed = int(rate * len(rest))
        k = _most_seen(len(drawn), len(rest), allowed, delta / len(strata))
        if k >= 0 and np.isfinite(threshold := seen[k]):
            sets[rest], missing = strangeness[rest] <= threshold, missing + allowed
        else:
            sets[rest], missing = np.isfinite(strangeness[rest]), missing + (0 if complete else len(rest))
    return sets, Statement(name=NAME, value=missing, of=int(sample.rest.sum()), delta=delta)


def strangeness_of(probabilities: Floats, predicted: Ints) -> Floats:
    """The predicted class is in every set."""
    strangeness: Floats = np.subtract(1, probabilities, dtype=np.float64)
    strangeness[np.arange(len(predicted)), predicted] = -1
    return strangeness


def _most_seen(v: int, w: int, allowed: int, delta: float) -> int:
    """The most misses in a sample of v that bound those among w others to `allowed`, or -1."""
    return bisect_left(range(v), True, key=lambda k: most_marked(k, v, w, delta) > allowed) - 1
