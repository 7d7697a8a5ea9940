"""What ten equal cohorts cost the holdout bound, against one: python -m benchmarks.cohort_slack"""

import sys

import numpy as np

from simulations.holdouts import cohort_slack
from simulations.networks import real_network

TRIALS = 20


def main():
    print("| network | labelled | one cohort | ten cohorts | ratio |\n|---|---|---|---|---|")
    ratios = []
    for name, share in (("cora", 0.2), ("polblogs", 0.3), ("pubmed", 0.1)):
        truth, rng = real_network(name), np.random.default_rng(0)
        one, ten = (cohort_slack(truth, count, share, TRIALS, rng) for count in (1, 10))
        ratios.append(ten / one)
        print(f"| {name} | {share:.0%} | {one:.4f} | {ten:.4f} | {ten / one:.2f} |")
    sys.exit("MISSED: a ratio is over 1.2" if max(ratios) > 1.2 else 0)


if __name__ == "__main__":
    main()
