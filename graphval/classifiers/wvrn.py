"""The weighted-vote relational neighbour with relaxation labelling (Macskassy and Provost, 2007)."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from graphval.base.arrays import Floats, Ints
from graphval.base.compiled import in_threads, kernel, prefetch
from graphval.classifiers.centring import centring, take_off
from graphval.classifiers.prior import Prior, PriorModel
from graphval.classifiers.protocol import Inference
from graphval.classifiers.reach import in_reach_of_a_class
from graphval.network.links import Links
from graphval.network.snapshot import View

_LINKS_PER_BLOCK = 250_000
_LINKS_AHEAD = 48  # a sweep waits on memory, so it asks for a neighbour this long before it needs it
_LANES = 4  # classes are summed this many at a time, in registers
# On a well-mixed network every node stays near the prior, so changes below the tolerance still decide predictions.
_FEWEST_SWEEPS = 12
_EXAMPLES_TO_CENTRE = 1000
_ENOUGH_FOR_A_MEAN = 200_000


@dataclass(frozen=True, kw_only=True)
class Wvrn:
    """Each unlabelled node repeatedly moves toward the weighted mean of its neighbours' probabilities."""

    name = "wvrn"
    max_iterations: int = 100
    decay: float = 0.99  # each sweep's step is this share of the last one's, which damps oscillation
    tolerance: float = 1e-2
    centre: bool = True  # with enough labels, undo a drift toward one class where they show that this helps

    def fit(self, view: View, train: Ints, seed: int) -> "WvrnModel":
        return WvrnModel(self, Prior().fit(view, train, seed), self.centre and len(train) >= _EXAMPLES_TO_CENTRE)


@dataclass(frozen=True, eq=False)
class WvrnModel:
    settings: Wvrn
    prior: PriorModel
    may_centre: bool
    shift: Floats | None = None  # once fixed: what centring takes off each class
    usual: Floats | None = None  # once fixed: the mean probabilities, which stand in for those beyond a view's end

    def infer(self, view: View) -> Inference:
        classes, shares, codes = self.prior.aligned(view)
        reached, fixed = in_reach_of_a_class(view), self.usual is not None and classes == self.prior.classes
        free = np.flatnonzero(reached & ~view.labelled if view._cut is None else reached & ~view.labelled & ~view._cut)
        rows = np.vstack(
            [np.eye(len(classes)), self.usual if fixed and self.usual is not None and view._cut is not None else shares]
        )
        start = np.pad(rows, ((0, 0), (0, -len(classes) % _LANES))).astype(np.float32).take(codes, axis=0)
        relaxed, converged = self._relax(view.links, start, free)
        probabilities, model = relaxed[:, : len(classes)], self
        if not fixed and len(free):
            usual = probabilities[free[:: 1 + len(free) // _ENOUGH_FOR_A_MEAN]].mean(axis=0, dtype=np.float64)
            shift = centring(probabilities, usual, view.links, codes) if self.may_centre else None
            model = replace(self, shift=shift, usual=usual)
        if model.shift is not None and len(free):
            take_off(probabilities, free, model.shift)
        kept = model if classes == self.prior.classes else self
        return Inference(
            classes=classes, probabilities=probabilities, reached=reached, converged=converged, _fixed=kept
        )

    def _relax(self, links: Links, current: Floats, free: Ints) -> tuple[Floats, bool]:
        following, change = current.copy(), np.inf
        for sweep in range(self.settings.max_iterations):
            step = self.settings.decay**sweep
            change = (_sweep_groups if links.crowded else _sweep_pairs)(links, current, following, step, free)
            current, following = following, current
            if change < self.settings.tolerance and sweep + 1 >= _FEWEST_SWEEPS:
                break
        return current, bool(change < self.settings.tolerance)


def _sweep_groups(links: Links, current: Floats, following: Floats, step: float, free: Ints) -> float:
    means = links.add_up(current.astype(np.float64))[free] / links.strengths[free, None]
    changes = step * (means - current[free])
    following[free] = current[free] + changes
    return float(np.abs(changes).max(initial=0))


def _sweep_pairs(links: Links, current: Floats, following: Floats, step: float, free: Ints) -> float:
    matrix = links.matrix
    update = partial(_sweep, matrix.indptr, matrix.indices, matrix.data, current, following, step)
    return max(in_threads(update, np.array_split(free, 1 + matrix.nnz // _LINKS_PER_BLOCK)))


@kernel
def _sweep(
    starts: Ints, neighbours: Ints, weights: Floats, current: Floats, following: Floats, step: float, nodes: Ints
) -> float:
    """Update `nodes` in `following`, and return the largest change."""
    width, flat = np.uint64(current.shape[1]), current.ravel()
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)  # unsigned positions need no check for a minus sign
    ahead, last = np.uint64(_LINKS_AHEAD), np.uint64(len(neighbours)) - one
    largest = 0.0
    for node in nodes:
        for first in range(0, current.shape[1], _LANES):
            a = b = c = d = total = 0.0
            for at in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
                prefetch(flat, np.uint64(neighbours[min(at + ahead, last)]) * width)
                weight, row = weights[at], np.uint64(neighbours[at]) * width + np.uint64(first)
                total += weight
                a += weight * flat[row]
                b += weight * flat[row + one]
                c += weight * flat[row + two]
                d += weight * flat[row + three]
            scale = 1 / total
            for lane, summed in enumerate((a, b, c, d)):
                change = step * (summed * scale - current[node, first + lane])
                following[node, first + lane] = current[node, first + lane] + change
                largest = max(largest, abs(change))
    return largest
