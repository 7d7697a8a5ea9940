"""The errors of a neighbour vote on every comparison split, as a constant plus terms that read few unknown classes."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphval.base.arrays import Ints, Sparse
from graphval.bounds.worst_likely.ranking import Ranking
from graphval.classifiers.protocol import tie_priorities
from graphval.network.classes import UNKNOWN
from graphval.network.snapshot import View


class Terms(NamedTuple):
    """A term is a working node of a comparison split whose being wrong depends on the assignment.

    The unknowns are the part's nodes, numbered in the order of the search.
    """

    predicted: Ints  # by unknown: what the real split predicts
    most_errors: Ints  # by split: its errors if all its terms are wrong
    split: Ints  # by term
    truth: Ints  # by term: its class, or -1 - u if it is unknown u
    scores: Ints  # [term, class]: the known neighbours' votes, with the tie-break added so that no two are equal
    voter_starts: Ints  # by term: where its unknown neighbours start in the next two
    voters: Ints
    weights: Ints
    reader_starts: Ints  # by unknown: where the terms that read it start in the next
    readers: Ints


def vote_terms(view: View, weights: Sparse, ranking: Ranking, predicted: Ints, seed: int) -> Terms:
    """`view` is the real split's, `weights` its `vote_weights`, and `predicted` the vote's classes for all nodes."""
    splits, size = ranking.working.shape
    nodes, split = ranking.working.ravel(), np.repeat(np.arange(splits), size)
    votes, voting = _votes(view, weights, ranking)
    classes = len(view.classes)
    preference = np.argsort(-tie_priorities(view, nodes, classes, seed), axis=1, kind="stable")
    scores, voting = votes * classes + (classes - 1 - np.argsort(preference, axis=1)), voting * classes

    truth = view.codes[nodes].astype(np.int64)
    own = np.arange(classes) == truth[:, None]
    lead, swing = (scores * own).sum(axis=1) - np.where(own, -1, scores).max(axis=1), voting.sum(axis=1)
    known = truth != UNKNOWN
    right, wrong = known & (lead > swing), known & (lead < -swing)
    kept = np.flatnonzero(~right & ~wrong)
    voting, truth = voting[kept], truth[kept]

    judged = np.flatnonzero(truth == UNKNOWN)
    judges = np.searchsorted(ranking.part, nodes[kept][judged])
    reads = voting + sparse.csr_array((np.ones(len(judged), np.int64), (judged, judges)), shape=voting.shape)
    order = np.argsort(-np.bincount(reads.indices, minlength=size), kind="stable")  # the most read prune soonest
    number = np.argsort(order)
    truth[judged] = -1 - number[judges]
    readers = reads.T.tocsr()[order]
    arrays = (
        *(predicted[ranking.part[order]], np.bincount(split[~right], minlength=splits), split[kept], truth),
        *(scores[kept], voting.indptr, number[voting.indices], voting.data, readers.indptr, readers.indices),
    )
    return Terms(*(np.array(array, dtype=np.int64) for array in arrays))


def _votes(view: View, weights: Sparse, ranking: Ranking) -> tuple[Ints, Sparse]:
    """For each working node of each split: the votes of its known neighbours, and the weights of its unknown ones."""
    splits, size = ranking.working.shape
    links = weights[ranking.working.ravel()].tocoo()
    in_part = np.zeros(len(view), dtype=bool)
    in_part[ranking.part] = True
    heard = (view.labelled | in_part)[links.col] & (links.data > 0)
    row, voter, weight = links.row[heard].astype(np.int64), links.col[heard], links.data[heard]
    hidden = (np.sort(ranking.working, axis=1) + np.arange(splits)[:, None] * len(view)).ravel()
    pair = row // size * len(view) + voter
    shown = hidden[np.minimum(np.searchsorted(hidden, pair), len(hidden) - 1)] != pair
    known, unknown = shown & ~in_part[voter], shown & in_part[voter]
    votes = np.zeros((splits * size, len(view.classes)), dtype=np.int64)
    np.add.at(votes, (row[known], view.codes[voter[known]]), weight[known])
    positions = (row[unknown], np.searchsorted(ranking.part, voter[unknown]))
    return votes, sparse.csr_array((weight[unknown], positions), shape=(splits * size, size))
