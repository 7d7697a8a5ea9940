"""What ten equal cohorts cost the holdout bound, against one: python -m benchmarks.cohort_slack"""

import sys

import numpy as np

from graphval.bounds.holdout import draw_from_strata, holdout_bound
from graphval.classifiers.wvrn import Wvrn
from simulations.networks import real_network
from simulations.sampling import designed

TRIALS = 200


def mean_slack(truth, count, share, trials, rng):
    """The bound minus the estimated errors, as a share of the working nodes.

    The estimate is unbiased, so on average this is the slack over the true errors, without most of its noise.
    """
    cohorts, slack = np.arange(len(truth)) % count, []
    sizes = np.rint(share * np.bincount(cohorts))
    for _ in range(trials):
        network = designed(truth, draw_from_strata(cohorts, truth.known, sizes, rng), cohorts=cohorts)
        bound = holdout_bound(network, Wvrn(), delta=0.05, seed=0, predict_with="held-out")
        slack.append((bound.max_errors - bound.estimated_errors) / network.working.sum())
    return np.mean(slack)


def main():
    print("| network | labelled | one cohort | ten cohorts | ratio |\n|---|---|---|---|---|")
    ratios = []
    for name, share in (("cora", 0.2), ("polblogs", 0.3), ("pubmed", 0.1)):
        truth, rng = real_network(name), np.random.default_rng(0)
        one, ten = (mean_slack(truth, count, share, TRIALS, rng) for count in (1, 10))
        ratios.append(ten / one)
        print(f"| {name} | {share:.0%} | {one:.4f} | {ten:.4f} | {ten / one:.2f} |")
    sys.exit("MISSED: a ratio is over 1.2" if max(ratios) > 1.2 else 0)


if __name__ == "__main__":
    main()
