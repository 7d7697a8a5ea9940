"""Audits of predictions learned from a snowball sample, carried over ten nights of new leads and new nodes."""

from dataclasses import replace

import numpy as np

import graphval as gv
from graphval.audits.following import Predictions
from graphval.bounds.losses import Flagging
from graphval.network.classes import values_of
from simulations.networks import showing
from simulations.sampling import snowball

NIGHTS = 10


def nightly_runs(truth, classifier, positive, top):
    """The run to audit and those of the following nights, each with the truth for its nodes.

    A twentieth of the nodes arrive over the nights, and each night the flagged nodes yield a few new labels.
    """
    rng = np.random.default_rng(0)
    shown = snowball(truth, len(truth) // 10, rng)
    arrival = np.where(~shown & (rng.random(len(truth)) < 0.05), rng.integers(1, NIGHTS + 1, len(truth)), 0)
    runs = []
    for night in range(NIGHTS + 1):
        present = arrival <= night
        result = gv.validate(showing(truth, shown)._among(present), classifier, positive=positive, top=top)
        runs.append((result, truth.codes[present]))
        leads = np.flatnonzero(present)[result._flags]
        shown[rng.choice(leads, min(len(leads), len(truth) // 500), replace=False)] = True
    return runs


def tonight(result, delta):
    """A run's predictions, for an audit to follow with no new fit."""
    network = result.network
    flagging = Flagging(network.classes.index(result.positive), result.settings.get("top"))
    return Predictions(
        network=network, prediction=result._prediction, flagging=flagging, flags=result._flags, run_id="", delta=delta
    )


def actual(result, codes):
    """The true errors, false alarms and misses of a run."""
    working, real = result.network.working, codes == result.network.classes.index(result.positive)
    wrong = (result._prediction.codes != codes) & working
    return np.array([wrong.sum(), (result._flags & ~real).sum(), (working & ~result._flags & real).sum()])


def measure(runs, trials, size, stratify, unanswered, delta):
    """Trials in which any bound failed at the audit, or on any night; and the mean slack then and on the last night."""
    first, codes = runs[0]
    truth = dict(zip(first.network.keys, values_of(codes, first.network.classes), strict=True))
    truths = [actual(*run) for run in runs]
    failed, slack = np.zeros((trials, len(runs)), dtype=bool), np.zeros((trials, len(runs)))
    for trial in range(trials):
        audit = gv.draw_audit(first, size=size, stratify=stratify, delta=delta, seed=trial)
        answers = {key: truth[key] for key in audit.sheet["key"]}
        # The worst way to skip rows: the auditors give up on those that the classifier got wrong.
        hardest = sorted(answers, key=lambda key: answers[key] == first.predictions.at[key, "predicted"])
        closed = audit.close({key: answers[key] for key in hardest[round(unanswered * size) :]})
        for night, (result, _) in enumerate(runs):
            bounds = np.array([each.value for each in closed.follow(tonight(result, delta)).statements])
            failed[trial, night] = (truths[night] > bounds).any()
            slack[trial, night] = (bounds[0] - truths[night][0]) / result.working
    return int(failed[:, 0].sum()), int(failed.any(axis=1).sum()), slack[:, 0].mean(), slack[:, -1].mean()


def _answered(run, truth, trial, delta):
    audit = gv.draw_audit(run, size=run.working // 5, delta=delta, seed=trial)
    return audit.answer(
        dict(zip(audit.asked, values_of(truth.codes[truth._positions(audit.asked)], truth.classes), strict=True))
    )


def with_wrong_labels(truth, share, trials, delta):
    """Failures of a carried bound once half the audited run's nodes have labels, of which `share` are wrong."""
    rng, failures = np.random.default_rng(0), 0
    run = gv.classify(showing(truth, rng.random(len(truth)) < 0.2), "vote", positive=truth.classes[0])
    for trial in range(trials):
        wrong = rng.random(len(truth)) < share
        stored = np.where(wrong, (truth.codes + 1) % len(truth.classes), truth.codes)
        later = np.where(run.network.working & (rng.random(len(truth)) < 0.5), stored, run.network.codes)
        network = truth._with_codes(later)
        same = replace(tonight(run, delta), network=network, flags=run._flags & network.working)
        bound = _answered(run, truth, trial, delta).follow(same).statements[0].value
        failures += bound < ((run._prediction.codes != truth.codes) & network.working).sum()
    return failures


def several_classes(truth, trials, delta):
    """Trials in which any figure failed, when one audit is asked about each class in turn."""
    network, failures = showing(truth, np.random.default_rng(0).random(len(truth)) < 0.2), 0
    run = gv.classify(network, "vote")
    real = {name: actual(gv.classify(network, "vote", positive=name), truth.codes) for name in truth.classes}
    for trial in range(trials):
        audit = _answered(run, truth, trial, delta)
        failures += any((real[name] > [each.value for each in audit.statements(delta, name)]).any() for name in real)
    return failures
