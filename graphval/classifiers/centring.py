"""Undoing the drift of propagated probabilities toward one class.

Where few nodes are labelled, repeated averaging pulls every node toward the class with the most labelled links, and
that pull can outweigh a node's own evidence. Subtracting each class's mean cures it. Where the links say little, that
also throws away a useful prior, so the labelled nodes decide.
"""

import numpy as np

from graphval.base.arrays import Floats, Ints
from graphval.base.compiled import kernel, prefetch
from graphval.network.links import Links

_MOST_TESTED = 20_000
_FIRST_DEVIATION, _FULL_DEVIATION = 1.0, 3.0


def centring(probabilities: Floats, usual: Floats, links: Links, codes: Ints) -> Floats | None:
    """What the labelled nodes call for taking off each class. `usual` is the mean over the unlabelled ones."""
    drift = usual - usual.mean()
    labelled = np.flatnonzero(codes >= 0)
    tested = labelled[:: 1 + len(labelled) // _MOST_TESTED]
    matrix, echoes = links.rows(tested), links.direction == "undirected"
    means = _neighbour_means(
        matrix.indptr, matrix.indices, matrix.data, links.strengths, probabilities, codes, tested, echoes
    )
    linked = means.any(axis=1)
    before, after = ((scores.argmax(axis=1) == codes[tested])[linked] for scores in (means, means - drift))
    # A sign test. The strength rises smoothly, so that a few more labels cannot flip many predictions.
    deviations = (after.sum() - before.sum()) / np.sqrt(max((after != before).sum(), 1))
    strength = np.clip((deviations - _FIRST_DEVIATION) / (_FULL_DEVIATION - _FIRST_DEVIATION), 0, 1)
    return np.asarray(strength * drift) if strength else None


@kernel
def _neighbour_means(
    starts: Ints,
    neighbours: Ints,
    weights: Floats,
    strengths: Floats,
    probabilities: Floats,
    codes: Ints,
    nodes: Ints,
    echoes: bool,
) -> Floats:
    """What each labelled node's neighbours say of it, less its own class's echo in them. Row i is of `nodes[i]`."""
    means = np.zeros((len(nodes), probabilities.shape[1]))
    for row, node in enumerate(nodes):
        for at in range(starts[row], starts[row + 1]):  # asked for together, the reads overlap
            prefetch(strengths, neighbours[at])
            prefetch(codes, neighbours[at])
            prefetch(probabilities[neighbours[at]], 0)
        for at in range(starts[row], starts[row + 1]):
            other = neighbours[at]
            echo = weights[at] / strengths[other] if echoes and codes[other] < 0 else 0.0
            if echo < 1:
                share = weights[at] / (1 - echo)
                for c in range(probabilities.shape[1]):
                    means[row, c] += share * probabilities[other, c]
                means[row, codes[node]] -= share * echo
        total = means[row].sum()
        for c in range(probabilities.shape[1]):
            means[row, c] = means[row, c] / total if total > 0 else 0.0
    return means


@kernel
def take_off(probabilities: Floats, nodes: Ints, drift: Floats) -> None:
    for node in nodes:
        total = 0.0
        for c in range(len(drift)):
            probabilities[node, c] = max(probabilities[node, c] - drift[c], 0.0)
            total += probabilities[node, c]
        for c in range(len(drift)):
            probabilities[node, c] /= total
