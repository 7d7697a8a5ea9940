"""The majority of a node's labelled neighbours."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphval.base.arrays import Ints, Sparse
from graphval.classifiers.protocol import Inference
from graphval.network.classes import Classes, merged, recode
from graphval.network.links import Links
from graphval.network.snapshot import View


def vote_weights(links: Links) -> Sparse:
    """`links.matrix` in whole numbers, to nine digits of each row's largest weight, so that ties are exact."""
    matrix = links.matrix
    weights = matrix.data
    if len(weights) and (weights.max() > 1e9 or (weights % 1).any()):
        largest = np.repeat(matrix.max(axis=1).toarray().ravel(), np.diff(matrix.indptr))
        weights = np.rint(weights * 10.0 ** np.minimum(8 - np.floor(np.log10(largest)), 300))
    return sparse.csr_array((weights.astype(np.int64), matrix.indices, matrix.indptr), shape=matrix.shape)


@dataclass(frozen=True)
class VoteModel:
    classes: Classes

    def infer(self, view: View) -> Inference:
        classes = merged(self.classes, view.classes)
        ballots = recode(view.codes, view.classes, classes)[:, None] == np.arange(len(classes))
        if view.links.crowded and not view.links.pairs:  # the weights are whole numbers already
            votes = view.links.add_up(ballots.astype(np.float64)).astype(np.int64)
        else:
            votes = vote_weights(view.links) @ ballots.astype(np.int64)
        reached = np.asarray(votes.any(axis=1))
        votes[~reached] = 1
        return Inference(classes=classes, probabilities=votes / votes.sum(axis=1, keepdims=True), reached=reached)


@dataclass(frozen=True)
class Vote:
    """Ties fall at random. A node with no labelled neighbour is a tie among all classes."""

    name = "vote"

    def fit(self, view: View, train: Ints, seed: int) -> VoteModel:
        return VoteModel(view.classes)
