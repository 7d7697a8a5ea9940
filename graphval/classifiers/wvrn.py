"""The weighted-vote relational neighbour with relaxation labelling (Macskassy and Provost, 2007)."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from graphval.arrays import Floats, Ints
from graphval.classifiers.prior import Prior, PriorModel
from graphval.classifiers.protocol import Inference
from graphval.classifiers.reach import reachable
from graphval.compiled import in_threads, kernel
from graphval.network import View

_LINKS_PER_BLOCK = 200_000


@dataclass(frozen=True, kw_only=True)
class Wvrn:
    """Each unlabelled node repeatedly moves toward the weighted mean of its neighbours' probabilities."""

    name = "wvrn"
    max_iterations: int = 100
    decay: float = 0.99  # each sweep's step is this share of the last one's, which damps oscillation
    tolerance: float = 1e-2

    def fit(self, view: View, train: Ints, seed: int) -> "WvrnModel":
        return WvrnModel(self, Prior().fit(view, train, seed))


@dataclass(frozen=True)
class WvrnModel:
    settings: Wvrn
    prior: PriorModel

    def infer(self, view: View) -> Inference:
        classes, shares, codes = self.prior.aligned(view)
        matrix = view.links.matrix
        reached = reachable(view.links, view.labelled)
        current = np.vstack([np.eye(len(classes)), shares]).astype(np.float32)[codes]
        following = current.copy()
        free = np.flatnonzero(reached & ~view.labelled)
        blocks = np.array_split(free, 1 + matrix.nnz // _LINKS_PER_BLOCK)
        converged = False
        for sweep in range(self.settings.max_iterations):
            step = self.settings.decay**sweep
            update = partial(_sweep, matrix.indptr, matrix.indices, matrix.data, current, following, step)
            converged = max(in_threads(update, blocks)) < self.settings.tolerance
            current, following = following, current
            if converged:
                break
        return Inference(classes=classes, probabilities=current, reached=reached, converged=converged)


@kernel
def _sweep(
    starts: Ints,
    neighbours: Ints,
    weights: Floats,
    current: Floats,
    following: Floats,
    step: float,
    nodes: Ints,
) -> float:
    """Update `nodes` in `following`, and return the largest change."""
    classes = current.shape[1]
    sums = np.empty(classes)
    largest = 0.0
    for node in nodes:
        sums[:] = 0.0
        total = 0.0
        for at in range(starts[node], starts[node + 1]):
            total += weights[at]
            for c in range(classes):
                sums[c] += weights[at] * current[neighbours[at], c]
        for c in range(classes):
            change = step * (sums[c] / total - current[node, c])
            following[node, c] = current[node, c] + change
            largest = max(largest, abs(change))
    return largest
