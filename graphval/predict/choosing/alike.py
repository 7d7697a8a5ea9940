"""Spreading a batch over nodes that have features and no links."""

import warnings

import numpy as np

from graphval.base.arrays import Floats, Ints
from graphval.classifiers.encoding import Encoding
from graphval.classifiers.estimators import one_thread
from graphval.classifiers.surroundings import Digest
from graphval.network.snapshot import View

_SAMPLE, _MOST_CLUSTERS = 10_000, 500


def typical(view: View, nodes: Ints, doubt: Floats, size: int, rng: np.random.Generator) -> Ints:
    """`size` of `nodes`: the most central of each cluster of their features, the clusters with most doubt first."""
    if not size:
        return nodes[:0]
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    nodes = rng.permutation(nodes)[: max(_SAMPLE, 2 * size)]
    table = Encoding.fit(view).encode(view)[0].of(nodes)
    if not table.width:
        return nodes[:size]
    points, weights = Digest.fit(table).of(table)[1], doubt[nodes]
    with one_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of equal points
        means = KMeans(min(size, _MOST_CLUSTERS), n_init=1, random_state=int(rng.integers(2**31)))
        clusters = means.fit_predict(points, sample_weight=weights)
    order = np.lexsort((np.linalg.norm(points - means.cluster_centers_[clusters], axis=1), clusters))
    clusters = clusters[order]
    turn = np.arange(len(order)) - np.searchsorted(clusters, clusters)  # a cluster gives a second once all gave one
    return nodes[order[np.lexsort((-np.bincount(clusters, weights[order])[clusters], turn))[:size]]]
