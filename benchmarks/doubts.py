"""`doubts` beside cleanlab, on cora with 5% of its labels changed at random: python -m benchmarks.doubts [SEEDS]"""

import sys
import time

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import graphval as gv
from simulations.networks import real_network
from simulations.wrong_labels import found_on_top, with_wrong_labels

CHANGED, TARGET = 0.05, 0.78


def by_graphval(network):
    return network._positions(gv.doubts(network).index)


def by_cleanlab(network):
    """As its tutorials do: out-of-sample probabilities of a logistic regression, ranked by label quality."""
    words, model = network.attributes["words"].values, LogisticRegression(max_iter=1000)
    probabilities = cross_val_predict(model, words, network.codes, cv=10, method="predict_proba")
    return np.argsort(get_label_quality_scores(network.codes, probabilities))


def main(seeds):
    truth = real_network("cora", features="words")
    noisy = [with_wrong_labels(truth, CHANGED, np.random.default_rng(seed)) for seed in range(seeds)]
    print("| ranking | changed labels on top | range | CPU seconds a run |\n" + "|---" * 4 + "|")
    means = {}
    for name, ranking in (("cleanlab, words", by_cleanlab), ("`doubts`, words and links", by_graphval)):
        started = time.process_time()
        found = [found_on_top(ranking(network), changed) for network, changed in noisy]
        means[ranking], seconds = np.mean(found), (time.process_time() - started) / seeds
        print(f"| {name} | {np.mean(found):.3f} | {min(found):.3f} to {max(found):.3f} | {seconds:.0f} |", flush=True)
    sys.exit(f"MISSED: {TARGET}" if means[by_graphval] < TARGET else 0)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
