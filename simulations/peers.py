"""The methods that `auto` is measured against. Each takes a symmetric 0/1 matrix and codes with -1 for hidden."""

import networkx as nx
import numpy as np
from networkx.algorithms.node_classification import harmonic_function
from sklearn.linear_model import LogisticRegression


def most_common(matrix, codes):
    return np.full(len(codes), np.bincount(codes[codes >= 0]).argmax())


def diffusion(matrix, codes):
    """scikit-network's DiffusionClassifier. Its abstentions, -1, count as wrong."""
    from scipy.sparse import csr_matrix
    from sknetwork.classification import DiffusionClassifier

    return DiffusionClassifier().fit_predict(csr_matrix(matrix, copy=True), labels=codes)


def harmonic(matrix, codes):
    graph = nx.from_scipy_sparse_array(matrix)
    nx.set_node_attributes(graph, {int(node): int(codes[node]) for node in np.flatnonzero(codes >= 0)}, "label")
    return np.array(harmonic_function(graph))


def class_counts(matrix, codes):
    """Logistic regression on the logs and shares of one- and two-hop class counts, and the log of degree."""
    shown = (codes[:, None] == np.arange(codes.max() + 1)).astype(float)
    degrees = matrix.sum(axis=1)[:, None]
    near = matrix @ shown
    far = matrix @ near - degrees * shown
    shares = [counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) for counts in (near, far)]
    features = np.hstack([np.log1p(near), np.log1p(far), np.log1p(degrees), *shares])
    return LogisticRegression(max_iter=1000).fit(features[codes >= 0], codes[codes >= 0]).predict(features)


PEERS = {
    "most common class": most_common,
    "scikit-network diffusion": diffusion,
    "NetworkX harmonic": harmonic,
    "logistic on class counts": class_counts,
}
