"""Table 1 of Li, Sonmez, Cataltepe and Bax, beside the paper's figures: python -m benchmarks.table1"""

import sys
import time
from itertools import product

import numpy as np

from graphval.bounds.worst_likely.bound import worst_likely_bound
from graphval.classifiers.vote import Vote
from simulations.coverage import fails_too_often
from simulations.sampling import errors_of, paper_network, paper_split

DELTAS = (0.1, 0.2, 0.3)
PAPER = {  # bound minus true error rate, by (splits, parts), for each delta
    (100, 1): (0.170, 0.113, 0.075),
    (100, 2): (0.284, 0.212, 0.171),
    (200, 1): (0.166, 0.108, 0.069),
    (200, 2): (0.286, 0.206, 0.168),
}
WORKING = 16
TRIALS = 100


def main():
    started, truth, rng = time.perf_counter(), paper_network(), np.random.default_rng(0)
    networks = [paper_split(truth, WORKING, rng) for _ in range(TRIALS)]
    print("| splits | parts | delta | slack | paper | failures in 100 | |\n|---|---|---|---|---|---|---|")
    missed = False
    for ((splits, parts), figures), at in product(PAPER.items(), range(len(DELTAS))):
        bounds, errors = np.empty(TRIALS), np.empty(TRIALS)
        for seed, network in enumerate(networks):
            bound = worst_likely_bound(network, Vote(), delta=DELTAS[at], seed=seed, splits=splits, parts=parts)
            bounds[seed], errors[seed] = bound.max_errors, errors_of(bound.prediction.codes, network, truth)
        slack, failures = np.mean(bounds - errors) / WORKING, int((errors > bounds).sum())
        met = slack <= figures[at] + 0.02 and not fails_too_often(failures, TRIALS, DELTAS[at])
        missed |= not met
        verdict = "ok" if met else "MISSED"
        print(f"| {splits} | {parts} | {DELTAS[at]} | {slack:.3f} | {figures[at]:.3f} | {failures} | {verdict} |")
    print(f"\nMean error rate {errors.mean() / WORKING:.3f} (paper: 0.216).")
    print(f"{time.perf_counter() - started:.0f} s, of which {time.process_time():.0f} s of CPU with the imports.")
    sys.exit(missed)


if __name__ == "__main__":
    main()
