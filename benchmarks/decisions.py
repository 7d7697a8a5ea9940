"""Accepting, sets and groups: `coverage [TRIALS]` counts their failures, and `yield` says how much they give."""

import sys
from collections import Counter

import numpy as np

import graphval as gv
from graphval.workflows.demo import ACCOUNTS, FRAUD_SHARE, LABELLED, TASK
from simulations.coverage import fails_too_often
from simulations.decisions import failures, grouped, under_audit, under_holdout
from simulations.networks import generated_network, real_network

DELTA = 0.1


def coverage(trials):
    cora = real_network("cora")
    cases = {
        "accepted": (cora, {"accept_at": 0.15}),
        "sets": (cora, {"sets": 0.1}),
        "5 groups": (grouped(cora, 5), {}),
        "100 groups": (grouped(cora, 100), {}),
        "all together": (grouped(cora, 20), {"accept_at": 0.15, "sets": 0.1, "positive": cora.classes[0]}),
    }
    print("| statements beside the errors | from | any failed | which | too often? |\n|---|---|---|---|---|")
    for name, (truth, settings) in cases.items():
        for run in (under_holdout, under_audit):
            found = [failures(run(truth, trial, "vote", delta=DELTA, **settings), truth) for trial in range(trials)]
            failed, which = sum(any(each.values()) for each in found), sum(map(Counter, found), Counter())
            listed = ", ".join(f"{what} {count}" for what, count in which.items())
            verdict = "YES" if fails_too_often(failed, trials, DELTA) else "no"
            print(f"| {name} | {run.__name__[6:]} | {failed} | {listed} | {verdict} |", flush=True)


def yields(trials):
    demo = gv.generate(case="fraud", nodes=ACCOUNTS, shares=[FRAUD_SHARE], labelled=LABELLED)
    for name, truth, share, settings in (
        ("github", real_network("github"), 0.2, {"accept_at": 0.08}),
        ("the demo's", generated_network(demo, features=TASK.feature), LABELLED, {"accept_at": 0.01}),
        ("pubmed", real_network("pubmed"), 0.1, {"sets": 0.1}),
    ):
        results = [under_holdout(truth, trial, "auto", share, **settings) for trial in range(trials)]
        given = [each.mean_set_size or each.accepted / each.working for each in results]
        failed = sum(any(failures(each, truth).values()) for each in results)
        print(
            f"| {name} | {share:.0%} | {settings} | {np.mean(given):.3f} | {np.round(given, 2)} | {failed} |",
            flush=True,
        )


if __name__ == "__main__":
    {"coverage": coverage, "yield": yields}[sys.argv[1]](int(sys.argv[2]) if sys.argv[2:] else 5)
