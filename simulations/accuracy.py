"""The classifiers' accuracy on real networks, against other libraries and the targets."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import graphval as gv
from graphval.classifiers.protocol import fit_and_predict
from graphval.classifiers.registry import resolve
from simulations.networks import real_frames, showing, uniform_sample
from simulations.peers import PEERS

SEVEN = ("cora", "citeseer", "pubmed", "polblogs", "github", "tolokers", "enron-2001")
OTHERS = ("webkb-cornell", "webkb-texas", "webkb-wisconsin", "minesweeper", "twitch-es", "twitch-ptbr", "tolokers")
SHARE = 0.2


@cache
def network(name, attributes=False):
    """Each linked pair once, stored in a random direction, so that graphval knows no more than the others do."""
    nodes, edges = real_frames(name)
    pairs = pd.DataFrame(np.sort(edges[["source", "target"]].to_numpy(str), axis=1)).drop_duplicates().to_numpy()
    edges = pd.DataFrame(np.random.default_rng(0).permuted(pairs, axis=1), columns=["source", "target"])
    features = list(nodes.columns[2:]) if attributes else []
    return gv.Network.from_frames(nodes, edges, target="label", features=features)


def samples(truth, splits):
    return [uniform_sample(len(truth), SHARE, np.random.default_rng(split)) for split in range(splits)]


def a_few_of_each_class(truth, count, seed):
    """A mask of `count` nodes of each class, or half of a smaller class."""
    rng, shown = np.random.default_rng(seed), np.zeros(len(truth), dtype=bool)
    for code in range(len(truth.classes)):
        members = np.flatnonzero(truth.codes == code)
        shown[rng.permutation(members)[: min(count, len(members) // 2 + 1)]] = True
    return shown


def predictions(classifier, truth, shown):
    return fit_and_predict(resolve(classifier), truth.view(shown), truth.classes, 0)


def accuracy(method, truth, shown_sets):
    """The mean accuracy on the hidden nodes, for one of `PEERS` or a classifier of graphval."""
    scores = []
    for shown in shown_sets:
        if method in PEERS:
            codes = PEERS[method](truth.links.symmetric, np.where(shown, truth.codes, -1))
        else:
            codes = predictions(method, truth, shown).codes
        scores.append((codes == truth.codes)[~shown].mean())
    return float(np.mean(scores))


def table(measure, rows, columns):
    return pd.DataFrame({column: {row: measure(row, column) for row in rows} for column in columns})


def links(splits, names=SEVEN, rivals=(*PEERS, "wvrn")):
    """Links alone, 20% labelled. Target: `auto` at most 0.01 behind the best rival on each, and ahead on average."""
    scores = table(
        lambda row, name: accuracy(row, network(name), samples(network(name), splits)), [*rivals, "auto"], names
    )
    scores.loc["auto minus the best"] = scores.loc["auto"] - scores.loc[list(rivals)].max()
    return scores.assign(mean=scores.mean(axis=1))


def words(splits, classifiers=("attributes", "bp", "smooth", "logistic-ica", "auto")):
    """With words, 20% labelled. Target for `auto`: 0.85 on cora and 0.73 on citeseer."""

    def measure(classifier, name):
        return accuracy(classifier, network(name, True), samples(network(name), splits))

    return table(measure, classifiers, SEVEN[:2])


def cross_validation(splits, classifiers=("attributes", "logistic-ica"), folds=10):
    """With words, ten-fold; one repeat for every ten splits. Target for `logistic-ica`: 0.87 and 0.76."""

    def measure(classifier, name):
        truth = network(name, True)
        repeats = [np.random.default_rng(seed).permutation(len(truth)) % 10 for seed in range(-(-splits // 10))]
        return accuracy(classifier, truth, [dealt != fold for dealt in repeats for fold in range(folds)])

    return table(measure, classifiers, SEVEN[:2])


def slack(
    splits,
    classifiers=(
        "auto",
        "wvrn",
        "vote",
        "bp",
        "smooth",
        "logistic",
        "logistic-ica",
        "logistic-gibbs",
        "logistic-relaxation",
        "rrf",
        "rrf-ica",
        "bayes",
        "tree",
    ),
):
    """The all-labels holdout bound minus the true error rate; cora's links, 20% labelled. Target for `auto`: 0.15."""
    truth = network("cora")
    classes = pd.Series(np.array(truth.classes)[truth.codes], index=truth.keys)

    def measure(classifier):
        trials = []
        for seed, shown in enumerate(samples(truth, splits)):
            result = gv.validate(
                showing(truth, shown), classifier, seed=seed, method="holdout", predict_with="all-labels"
            )
            predicted = result.predictions["predicted"]
            error = (predicted != classes[predicted.index]).mean()
            trials.append({"error": error, "bound": result.max_error_rate, "slack": result.max_error_rate - error})
        return pd.DataFrame(trials).mean()

    return pd.DataFrame({classifier: measure(classifier) for classifier in classifiers}).T


def others(splits, classifiers=("prior", "attributes", "wvrn", "logistic", "auto"), names=OTHERS):
    """Networks where unlike nodes link; all attributes, 20% labelled, a quarter of the splits. AUC for two classes."""

    def measure(classifier, name):
        truth = network(name, True)
        shown_sets = samples(truth, -(-splits // 4))
        if len(truth.classes) > 2:
            return accuracy(classifier, truth, shown_sets)
        ranked = [(~shown, predictions(classifier, truth, shown).probabilities[:, 1]) for shown in shown_sets]
        return np.mean([roc_auc_score(truth.codes[hidden], scores[hidden]) for hidden, scores in ranked])

    return table(measure, classifiers, names)
