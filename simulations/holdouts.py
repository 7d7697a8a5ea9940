"""The holdout bound without the assumption check, and its slack, for tests and benchmarks."""

import numpy as np

from graphval.bounds.holdout import holdout_bound
from graphval.bounds.strata import draw_from_strata
from graphval.classifiers.wvrn import Wvrn
from graphval.predict.hidden import hide_and_predict
from graphval.predict.methods.holdout import draw_for
from graphval.predict.settings import Settings
from simulations.networks import showing, uniform_sample
from simulations.sampling import designed, errors_of


def blind_run(network, classifier, all_labels=False):
    """The seed stays at its default, as most users leave it."""
    return hide_and_predict(network, classifier, draw_for(network, Settings(), all_labels), 0)


def bound_of(network, classifier, delta, all_labels=False, flagging=None):
    tested = blind_run(network, classifier, all_labels)
    return holdout_bound(tested, tested.with_all_labels()[1] if all_labels else tested.prediction, delta, flagging)


def rates(truth, classifier, share, all_labels, trials, delta=0.05):
    """The true error rates and their bounds, over uniform samples of `share` of the nodes."""
    found = []
    for trial in range(trials):
        network = showing(truth, uniform_sample(len(truth), share, np.random.default_rng(trial)))
        bound = bound_of(network, classifier, delta, all_labels)
        found.append(np.r_[errors_of(bound.prediction.codes, network, truth), bound.max_errors] / network.working.sum())
    return np.array(found).T


def cohort_slack(truth, count, share, trials, rng):
    """The bound minus the estimated errors, as a share of the working nodes, with `count` equal cohorts.

    The estimate is unbiased, so on average this is the slack over the true errors, without most of its noise.
    """
    cohorts, slack = np.arange(len(truth)) % count, []
    sizes = np.rint(share * np.bincount(cohorts))
    for _ in range(trials):
        network = designed(truth, draw_from_strata(cohorts, truth.known, sizes, rng), cohorts=cohorts)
        tested = blind_run(network, Wvrn())
        most = holdout_bound(tested, tested.prediction, 0.05).max_errors
        slack.append(most / network.working.sum() - tested.estimated_error_rate)
    return np.mean(slack)
