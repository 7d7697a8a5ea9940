"""Spending a budget of labels at random, or as `next_to_label` says."""

import numpy as np

import graphval as gv
from simulations.networks import showing


def accuracies(truth, classifier, seed, first, batches):
    """With `first` random labels and then `batches` of chosen ones, and with as many random labels.

    Both are scored on the nodes that neither labelled, so that choosing the hard ones earns nothing by itself.
    """
    place = np.random.default_rng(seed).permutation(len(truth))
    chosen, random = place < first, place < first + sum(batches)
    for size in batches:
        chosen[truth._positions(gv.next_to_label(showing(truth, chosen), size, classifier, seed).index)] = True
    right = (
        gv.classify(showing(truth, shown), classifier)._prediction.codes == truth.codes for shown in (chosen, random)
    )
    return [each[~chosen & ~random].mean() for each in right]
