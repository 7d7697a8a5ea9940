"""The variance of a difference between two classifiers, measured by network cross-validation.

The spread of the folds misses whatever all folds have in common. They are drawn from one network, where linked nodes
tend to be wrong together, and they train on one pool of labelled nodes.
"""

import numpy as np
from scipy import sparse

from graphval.arrays import Floats, Ints, Mask
from graphval.links import Links
from graphval.randomness import stream

_HALVINGS = 4  # sixteen regions
_SIGNALS = 8
_SMOOTHING_STEPS = 30
_PROBES = 16
_LEAST_DEGREES_OF_FREEDOM = 4


def variance_of_difference(
    links: Links, tested: Mask, influence: Floats, by_fold: Floats, by_sample: Floats, share: float, seed: int
) -> float:
    """The variance of the mean of `by_fold`.

    `influence` is each tested node's part in that mean. `by_sample` is each fold's difference on all the nodes that
    it hid, which varies less with the test nodes, and so shows how much the labelled sample matters.
    """
    from_test_nodes = max(
        by_fold.var(ddof=1) / len(by_fold),
        among_neighbours(links, tested, influence, seed),
        among_regions(links, tested, influence, seed),
    )
    # Up to a half this is the delete-d jackknife. Above, the hidden nodes' noise would swamp that, and it is Nadeau
    # and Bengio's correction instead. The two agree at a half.
    from_training = by_sample.var(ddof=1) * min(share, 1 - share) / max(share, 1 - share)
    return float(from_test_nodes + from_training)


def among_neighbours(links: Links, tested: Mask, influence: Floats, seed: int) -> float:
    """The variance of the sum of `influence`, if nodes covary in proportion to how their neighbourhoods overlap."""
    circles = (_unweighted(links) + sparse.eye_array(links.size)).tocsr()[tested]
    circles = sparse.diags_array((links.degrees[tested] + 1.0) ** -0.5) @ circles

    def overlap(values: Floats) -> Floats:
        """Multiply by the cosines between different nodes' neighbourhoods, a matrix too dense to hold."""
        return np.asarray(circles @ (circles.T @ values) - values)

    nodes, independent = len(influence), float(influence @ influence)
    total = float(overlap(np.ones(nodes)).sum())
    probes = stream(seed, "probes").choice([-1.0, 1.0], (nodes, _PROBES))
    squares = float(overlap(probes - probes.mean(axis=0)).var(axis=0).mean() * nodes)  # of the centred matrix
    if total < 1e-6 or nodes**2 * squares < _LEAST_DEGREES_OF_FREEDOM * total**2:
        return independent  # no neighbourhoods overlap, or nearly all do, and there is no slope to estimate
    # The influences sum to zero, which makes even independent ones covary a little; the second term undoes that.
    slope = (influence @ overlap(influence) + independent * total / nodes**2) / squares
    return independent + float(slope) * total


def among_regions(links: Links, tested: Mask, influence: Floats, seed: int) -> float:
    """The variance of the sum of `influence`, if whole regions of the network are the independent units."""
    sums = np.array([influence[region].sum() for region in regions(links, tested, seed)])
    return float(sums.var(ddof=1) * len(sums))


def regions(links: Links, tested: Mask, seed: int) -> list[Ints]:
    """Equal groups of nearby tested nodes, as positions among them. Smoothing leaves noise alike on nearby nodes."""
    matrix = _unweighted(links)
    signals = stream(seed, "regions").normal(size=(links.size, _SIGNALS))
    for _ in range(_SMOOTHING_STEPS):
        signals = (signals + (signals + matrix @ signals) / (links.degrees[:, None] + 1)) / 2
    places = signals[tested] - np.median(signals[tested], axis=0)
    places /= np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-300)
    parts: list[Ints] = [np.arange(len(places))]
    for _ in range(_HALVINGS):
        parts = [half for part in parts for half in _halves(part, places[part])]
    return parts


def _halves(part: Ints, places: Floats) -> list[Ints]:
    if len(part) < 2:
        return [part]
    widest = np.linalg.eigh(np.cov(places.T))[1][:, -1]
    return list(np.array_split(part[np.argsort(places @ widest, kind="stable")], 2))


def _unweighted(links: Links) -> "sparse.csr_array":
    return (links.symmetric > 0).astype(np.float64)
