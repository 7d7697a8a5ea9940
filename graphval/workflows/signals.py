"""What one kind of link, or one feature, says about the classes on its own."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

from graphval.base.arrays import Ints
from graphval.base.randomness import stream
from graphval.network.attributes import Attribute
from graphval.network.classes import UNKNOWN
from graphval.network.links import Links
from graphval.network.snapshot import Network

GIVES_AWAY = 0.9  # the separation from which a feature is more likely a record of the class than a cause of it
_LEAST, _MOST = 10, 2000  # nodes of one class


def has_one_class(network: Network) -> bool:
    return len(np.unique(network.codes[network.known])) == 1


def sides(network: Network) -> Ints:
    """The class codes. Where only one class is recorded, the other nodes stand in for a second."""
    return network.known.astype(np.int32) if has_one_class(network) else network.codes


def likeness(links: Links, name: str, codes: Ints) -> dict[str, Any]:
    """How far one type of link joins like classes. `beyond_chance` is Newman's assortativity, which a rare class does
    not swamp.
    """
    counts = np.bincount(codes[codes != UNKNOWN], minlength=1)
    members = (codes[:, None] == np.arange(len(counts))).astype(np.float32)
    if name in links.groups and links.crowded:
        pairs, table = links.groups[name].pairs // 2, members.T @ links.groups[name].add_up(members) / 2
    else:
        matrix = (links.pairs[name] if name in links.pairs else links.by_type[name]).astype(bool)
        mutual = name.startswith(("via ", "same ", "path ")) and not (matrix != matrix.T).nnz
        pairs, table = matrix.nnz // (1 + mutual), members.T.astype(float) @ (matrix @ members) / (1 + mutual)
    alike = beyond = None
    if both := round(float(table.sum())):
        alike = float(np.trace(table) / table.sum())
        expected = float(np.square((table.sum(axis=0) + table.sum(axis=1)) / (2 * table.sum())).sum())
        beyond = (alike - expected) / (1 - expected) if expected < 1 else None
    return {
        "pairs": int(pairs),
        "both_labelled": both,
        "homophily": alike,
        "by_chance": float(np.square(counts / max(counts.sum(), 1)).sum()),
        "beyond_chance": beyond,
    }


class Separation:
    """How well a tree on one feature tells the classes apart, on nodes that it has not seen: 0 by chance, 1 always."""

    def __init__(self, codes: Ints, seed: int) -> None:
        shuffled = stream(seed, "inspect").permutation(np.flatnonzero(codes != UNKNOWN))
        classes = [shuffled[codes[shuffled] == code][:_MOST] for code in np.unique(codes[shuffled])]
        self._codes, self._classes = codes, [nodes for nodes in classes if len(nodes) >= _LEAST]

    def __call__(self, feature: Attribute) -> float | None:
        if (count := len(self._classes)) < 2:
            return None
        train, test = (np.concatenate([nodes[half::2] for nodes in self._classes]) for half in (0, 1))
        columns, codes = _columns(feature, np.r_[train, test]), self._codes
        if not columns.shape[1]:
            return 0.0
        leaves = None if sparse.issparse(columns) else 2 * count
        tree = DecisionTreeClassifier(max_leaf_nodes=leaves, class_weight="balanced", random_state=0)
        right = tree.fit(columns[: len(train)], codes[train]).predict(columns[len(train) :]) == codes[test]
        recall = np.mean([right[codes[test] == codes[nodes[0]]].mean() for nodes in self._classes])
        return max(0.0, float((recall * count - 1) / (count - 1)))


def _columns(feature: Attribute, nodes: Ints) -> Any:
    values = feature.values[nodes]
    if feature.kind == "number":  # as ranks, which float32 holds whatever the scale; gaps come last
        return np.unique(values, return_inverse=True)[1].reshape(-1, 1)
    if feature.kind == "category":
        return sparse.csr_matrix((np.ones(len(nodes)), (np.arange(len(nodes)), values + 1)))
    return sparse.csr_matrix(values) if feature.kind == "tokens" else values
