"""The holdout bound on cora with 20% labelled: how often it fails, and how far it is above the true error rate."""

import numpy as np

from graphval.bounds.holdout import holdout_bound
from graphval.classifiers.wvrn import Wvrn
from simulations.coverage import fails_too_often
from simulations.networks import real_network, showing, uniform_sample

DELTA = 0.05


def measure(truth, predict_with, trials):
    """Failures, mean slack and mean accuracy. Only the split varies: most users keep the default seed."""
    bounds, errors = [], []
    for trial in range(trials):
        network = showing(truth, uniform_sample(len(truth), 0.2, np.random.default_rng(trial)))
        bound = holdout_bound(network, Wvrn(), delta=DELTA, seed=0, predict_with=predict_with)
        bounds.append(bound.max_errors / network.working.sum())
        errors.append((bound.prediction.codes != truth.codes)[network.working].mean())
    bounds, errors = np.array(bounds), np.array(errors)
    return int((errors > bounds).sum()), (bounds - errors).mean(), 1 - errors.mean()


if __name__ == "__main__":
    print("| predictions | failures in 200 | too often? | mean slack | accuracy |\n|---|---|---|---|---|")
    for predict_with in ("all-labels", "held-out"):
        failures, slack, accuracy = measure(real_network("cora"), predict_with, 200)
        verdict = "YES" if fails_too_often(failures, 200, DELTA) else "no"
        print(f"| {predict_with} | {failures} | {verdict} | {slack:.3f} | {accuracy:.3f} |")
