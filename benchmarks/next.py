"""Labels chosen by `next` against random ones: python -m benchmarks.next [CASE...]"""

import sys

import numpy as np

from simulations.labelling import accuracies
from simulations.networks import real_network

SEEDS, LEAST_GAIN = 20, 0.04

CASES = {  # the network, its features, the classifier, the random labels to start with, and the batches
    "cora": ("cora", (), "auto", 20, [40] * 3),
    "pubmed": ("pubmed", (), "auto", 20, [40] * 3),
    "cora-wvrn": ("cora", (), "wvrn", 20, [20] * 6),
    "pubmed-wvrn": ("pubmed", (), "wvrn", 20, [20] * 6),
    "cora-from-nothing": ("cora", (), "wvrn", 0, [140]),
    "pubmed-from-nothing": ("pubmed", (), "wvrn", 0, [140]),
    "cora-words": ("cora", "words", "auto", 20, [40] * 3),
}


def main(names):
    print("| network | classifier | labels | random | `next` | gain | seeds won |\n" + "|---" * 7 + "|")
    missed = []
    for name in names:
        network, features, classifier, first, batches = CASES[name]
        truth = real_network(network, features=features)
        chosen, random = np.transpose([accuracies(truth, classifier, seed, first, batches) for seed in range(SEEDS)])
        gain = chosen - random
        print(
            f"| {network}, {'links and words' if features else 'links'} | `{classifier}` "
            f"| {first} random, {len(batches)} x {batches[0]} | {random.mean():.3f} | {chosen.mean():.3f} "
            f"| {gain.mean():.3f} ± {gain.std(ddof=1) / SEEDS**0.5:.3f} | {(gain > 0).sum()} of {SEEDS} |",
            flush=True,
        )
        if gain.mean() < (0 if features else LEAST_GAIN):  # with words, random labels already come near the ceiling
            missed.append(name)
    sys.exit(f"MISSED: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main(sys.argv[1:] or CASES)
