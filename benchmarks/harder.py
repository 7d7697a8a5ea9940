"""`auto` on three harder networks, and with few labels: python -m benchmarks.harder [published|few] [SEEDS]"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import accuracy_score, average_precision_score, f1_score

import graphval as gv
from simulations.accuracy import a_few_of_each_class, accuracy, predictions
from simulations.networks import real_frames, real_network, shared

WITH_WORDS = ("cora", "citeseer", "chameleon", "squirrel", "webkb-texas", "webkb-cornell", "twitch-ptbr")
LINKS_ALONE = ("cora", "citeseer", "pubmed", "polblogs", "aminer", "github", "enron-2001")


def on_its_split(name, split):
    """Fitted on `train` alone, and scored on `test`."""
    nodes, edges = real_frames(name)
    types = "type" if "type" in edges else None
    truth = gv.Network.from_frames(nodes, edges, target="label", features=list(nodes.columns[2:]), relationship=types)
    parts = pd.read_csv(shared("data", name, "splits.csv.gz"), dtype={"id": str}).set_index("id")[split][truth.keys]
    found, test = predictions("auto", truth, (parts == "train").to_numpy()), (parts == "test").to_numpy()
    if name == "reddit":
        rare = np.bincount(truth.codes).argmin()
        return average_precision_score(truth.codes[test] == rare, found.probabilities[test, rare])
    real, said = truth.codes[test], found.codes[test]
    return f1_score(real, said, average="macro") if name == "aminer" else accuracy_score(real, said)


def published(_):
    cases = [("computers", "split0"), ("aminer", "split0"), *(("reddit", f"split{at}") for at in range(5))]
    computers, aminer, *reddit = Parallel(2)(delayed(on_its_split)(*case) for case in cases)
    print(f"computers, accuracy: {computers:.3f} (target .941)\naminer, macro-F1: {aminer:.3f} (target .72)")
    print(f"reddit, average precision: {np.mean(reddit):.3f}, from {min(reddit):.3f} to {max(reddit):.3f}")


def with_few(name, words, count, seeds):
    truth = real_network(name, features=["words"] * words)
    shown = [a_few_of_each_class(truth, count, seed) for seed in range(seeds)]
    rivals = {
        each: accuracy(each, truth, shown) for each in ("wvrn", "bp", "logistic", *["smooth", "attributes"] * words)
    }
    best, auto = max(rivals, key=rivals.get), accuracy("auto", truth, shown)
    return f"| {name}{', words' * words} | {count} | {auto:.3f} | {best} | {auto - rivals[best]:+.3f} |"


def few(seeds):
    """Target: at most .02 behind the best single classifier."""
    cases = [*((name, True) for name in WITH_WORDS), *((name, False) for name in LINKS_ALONE)]
    print("| network | labels a class | `auto` | best single | `auto` less that |\n" + "|---" * 5 + "|")
    print(*Parallel(2)(delayed(with_few)(*case, count, seeds) for case in cases for count in (5, 20)), sep="\n")


if __name__ == "__main__":
    for part in sys.argv[1:2] or ("published", "few"):
        globals()[part](int(sys.argv[2]) if sys.argv[2:] else 5)
