"""Where the worst likely assignment is tighter than an all-labels holdout: python -m benchmarks.crossover"""

from dataclasses import replace

import numpy as np

from graphval.bounds.worst_likely.bound import worst_likely_bound
from graphval.bounds.worst_likely.budget import make_budget
from graphval.classifiers.vote import Vote
from simulations.holdouts import bound_of
from simulations.networks import real_network
from simulations.sampling import errors_of, paper_network, paper_split

WORKING = (4, 8, 16, 24, 32, 48, 64, 96)
TRIALS = 30
MOST_SECONDS = 0.5


def slacks(truth, labelled, working, rng):
    """The mean slack of both methods on the same splits, in the fewest parts that are quick."""
    networks = [paper_split(truth, working, rng, labelled) for _ in range(TRIALS)]
    costs = {parts: make_budget(networks[0], Vote(), delta=0.05, parts=parts).seconds for parts in range(1, 5)}
    parts = min(costs, key=lambda count: max(costs[count], MOST_SECONDS))
    spare = [
        [
            bound.max_errors - errors_of(bound.prediction.codes, network, truth)
            for bound in (
                worst_likely_bound(network, Vote(), delta=0.05, seed=0, parts=parts),
                bound_of(network, Vote(), 0.05, all_labels=True),
            )
        ]
        for network in networks
    ]
    worst_likely, holdout = np.mean(spare, axis=0) / working
    return f"{worst_likely:.2f} / {holdout:.2f}" + (f" ({parts})" if parts > 1 else "")


def main():
    print("Slack of the worst likely assignment / of the holdout (parts, if several), by working nodes.\n")
    print(f"| network | labelled | {' | '.join(map(str, WORKING))} |\n{'|---' * (len(WORKING) + 2)}|")
    for name, labelled in (("paper", 60), ("paper", 400), ("polblogs", 450), ("cora", 540), ("pubmed", 10_000)):
        truth = paper_network() if name == "paper" else replace(real_network(name), declared=True)
        rng = np.random.default_rng(0)
        row = " | ".join(slacks(truth, labelled, working, rng) for working in WORKING)
        print(f"| {name} | {labelled:,} | {row} |", flush=True)


if __name__ == "__main__":
    main()
