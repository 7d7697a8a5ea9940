"""A nightly job behind a gate, which stores a run only if its bound meets the limit."""

import numpy as np

import graphval as gv
from simulations.networks import showing
from simulations.sampling import errors_of

NIGHTS = 10


def stores_a_false_bound(truth, rng, delta, new_labels, spread_over, limit):
    """Each night brings three unlabelled nodes and `new_labels` random labels. Half the nodes start labelled."""
    place, false = rng.permutation(len(truth)), False
    for night in range(NIGHTS):
        present = place < len(truth) - 3 * (NIGHTS - 1 - night)
        whole = truth._among(present)
        network = showing(whole, place[present] < len(truth) // 2 + night * new_labels)
        result = gv.validate(network, "vote", delta=delta, spread_over=spread_over, max_error=limit)
        if result.exit_code == 0:
            false = errors_of(result._prediction.codes, network, whole) > result.max_errors
    return false


def false_histories(truth, trials, delta, new_labels, spread_over):
    """How many end with a false bound stored. The limit is the usual error rate, so only lucky nights pass."""
    rng = np.random.default_rng([new_labels, spread_over])
    samples = (showing(truth, rng.permutation(len(truth)) < len(truth) // 2) for _ in range(10))
    runs = (gv.validate(network, "vote") for network in samples)
    limit = np.mean([errors_of(run._prediction.codes, run.network, truth) / run.working for run in runs])
    return sum(stores_a_false_bound(truth, rng, delta, new_labels, spread_over, limit) for _ in range(trials))
