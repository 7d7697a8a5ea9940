"""The classifiers' accuracy on real networks, against other libraries and the targets.

python -m benchmarks.accuracy [PART ...] [--splits 20] [--only NETWORK ...]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

import graphval as gv
from graphval.classifiers.positives import PositivesOnly
from graphval.classifiers.registry import resolve
from simulations.accuracy import cross_validation, links, network, others, predictions, slack, table, words
from simulations.networks import real_frames, shared, uniform_sample

PUBLISHED = ("chameleon", "squirrel", "tolokers", "minesweeper")
FRAUD = ("amlsim", "shop", "tolokers")


def published(splits, names=PUBLISHED):
    """Published splits, train and validation known. Targets: accuracy 0.46 and 0.44, then AUC 0.86 and 0.96."""

    def measure(split, name):
        truth = network(name, True)
        parts = pd.read_csv(shared("data", name, "splits.csv.gz"), dtype={"id": str}, index_col="id")
        test = (parts.loc[truth.keys, f"split{split}"] == "test").to_numpy()
        found, codes = predictions("auto", truth, ~test), truth.codes[test]
        if len(truth.classes) > 2:
            return (found.codes[test] == codes).mean()
        return roc_auc_score(codes, found.probabilities[test, 1])

    return table(measure, range(min(splits, 10)), names).agg(["mean", "std"])


def tenth(splits, names=FRAUD):
    """Average precision with a random tenth labelled; a quarter of the splits. Targets: 0.79, 0.66 and 0.52."""

    def measure(seed, name):
        truth = fraud_network(name)
        return precision("auto", truth, uniform_sample(len(truth), 0.1, np.random.default_rng(seed)))

    return table(measure, range(-(-splits // 4)), names).agg(["mean", "std"])


def positives(splits, names=FRAUD):
    """Average precision with a quarter of the positives known; a quarter of the splits. Targets: 0.76, 0.64, 0.43."""

    def measure(seed, name):
        truth = replace(fraud_network(name), declared=True)
        shown = truth.codes == rare(truth)
        shown[shown] = uniform_sample(shown.sum(), 0.25, np.random.default_rng(seed))
        return precision(PositivesOnly(resolve("auto"), truth.classes[rare(truth)]), truth, shown)

    return table(measure, range(-(-splits // 4)), names).agg(["mean", "std"])


def fraud_network(name):
    """amlsim with aggregates of its transactions, and shop with a link between users who share a device."""
    if name == "amlsim":
        options = {"features": "balance", "aggregate": ["amount", "time"]}
        return gv.Network.from_frames(*real_frames(name), target="label", **options)
    if name == "shop":
        nodes = pd.read_csv(shared("data", name, "nodes.csv.gz"), parse_dates=["signed_up", "bought"])
        uses = pd.read_csv(shared("data", name, "uses.csv.gz")).set_axis(["source", "device"], axis=1)
        pairs = uses.merge(uses.rename(columns={"source": "target"})).query("source < target")
        return gv.Network.from_frames(nodes, pairs, target="label", features=list(nodes.columns[2:]))
    return network(name, True)


def rare(truth):
    return np.bincount(truth.codes).argmin()


def precision(classifier, truth, shown):
    scores = predictions(classifier, truth, shown).probabilities[~shown, rare(truth)]
    return average_precision_score(truth.codes[~shown] == rare(truth), scores)


def main():
    every = (links, words, cross_validation, slack, others, published, tenth, positives)
    parts = {part.__name__.replace("_", "-"): part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--only", nargs="+", metavar="NETWORK", help="for links, others and the last three")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        scores = parts[name](arguments.splits, **({"names": arguments.only} if arguments.only else {}))
        print(f"\n{parts[name].__doc__}\n{scores.round(4).to_string()}", flush=True)


if __name__ == "__main__":
    main()
