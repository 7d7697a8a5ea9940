"""Audits of predictions learned from a snowball sample, carried over ten nights of new leads and new nodes."""

import numpy as np

import graphval as gv
from graphval.audits.carry import carry_forward
from graphval.network.classes import values_of
from simulations.coverage import fails_too_often
from simulations.networks import real_network, showing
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
            bound = carry_forward(
                closed, result.network, result._prediction.codes, delta, result.positive, result._flags
            )
            bounds = np.array([each.value for each in bound.statements])
            failed[trial, night] = (truths[night] > bounds).any()
            slack[trial, night] = (bounds[0] - truths[night][0]) / result.working
    return int(failed[:, 0].sum()), int(failed.any(axis=1).sum()), slack[:, 0].mean(), slack[:, -1].mean()


if __name__ == "__main__":
    print("| audit | unanswered | `validate` exits | failed | on any night | too often? | slack | on night ten |")
    print("|---" * 8 + "|")
    for name, top, stratify, unanswered in (
        ("uniform", None, False, 0),
        ("uniform", None, False, 0.05),
        ("stratified", None, True, 0.05),
        ("stratified, top 200", 200, True, 0.05),
    ):
        runs = nightly_runs(real_network("cora", features="words"), "auto", "Genetic_Algorithms", top)
        at_once, ever, *slacks = measure(runs, 1000, 400, stratify, unanswered, 0.05)
        verdict = "YES" if fails_too_often(ever, 1000, 0.05) else "no"
        cells = [name, f"{unanswered:.0%}", runs[0][0].exit_code, at_once, ever, verdict, *(f"{s:.3f}" for s in slacks)]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
