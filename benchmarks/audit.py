"""Fixed audits on cora: how often they fail, and how tight they are."""

import sys

from simulations.coverage import fails_too_often
from simulations.fixed_audits import measure, nightly_runs, several_classes, with_wrong_labels
from simulations.networks import real_network

if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 1000
    print("| audit | unanswered | `validate` exits | failed | on any night | too often? | slack | on night ten |")
    print("|---" * 8 + "|")
    for name, top, stratify, unanswered in (
        ("uniform", None, False, 0),
        ("stratified", None, True, 0.05),
        ("stratified, top 200", 200, True, 0.05),
    ):
        runs = nightly_runs(real_network("cora", features="words"), "auto", "Genetic_Algorithms", top)
        at_once, ever, *slacks = measure(runs, trials, 400, stratify, unanswered, 0.05)
        verdict = "YES" if fails_too_often(ever, trials, 0.05) else "no"
        cells = [name, f"{unanswered:.0%}", runs[0][0].exit_code, at_once, ever, verdict, *(f"{s:.3f}" for s in slacks)]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    cora = real_network("cora")
    print(f"A tenth of later labels wrong: {with_wrong_labels(cora, 0.1, trials, 0.05)} failures")
    print(f"Asked about each of 7 classes: {several_classes(cora, trials, 0.05)} failures")
