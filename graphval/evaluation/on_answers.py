"""Comparing two classifiers on an audit's answers, which are a random sample however the labels were chosen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphval.audits.audit import Audit
from graphval.base.arrays import Floats, Ints
from graphval.base.errors import InputError
from graphval.base.progress import stage
from graphval.base.randomness import stream
from graphval.classifiers.protocol import Classifier, fit_on_all
from graphval.network.classes import UNKNOWN
from graphval.network.snapshot import Network

_RESAMPLES = 300
_FEWEST = 20


@dataclass(frozen=True, eq=False)
class Answered:
    """The answered nodes that are still in the network."""

    nodes: Ints
    truth: Ints
    weights: Floats  # one over each node's chance of having been drawn

    @classmethod
    def of(cls, audit: Audit, network: Network) -> "Answered":
        network, sample = audit.in_its_terms(network), audit.sampled()
        nodes, truth = network._positions(sample.keys), audit.answered(sample.keys, network.classes)
        kept = (nodes >= 0) & (truth >= 0)
        if kept.sum() < _FEWEST or len(np.unique(truth[kept])) < 2:
            raise InputError(
                f"Audit {audit.audit_id} has {kept.sum():,} answers to score on. It needs {_FEWEST}, of two classes or "
                "more. Answer its sheet first."
            )
        return cls(nodes[kept], truth[kept], sample.weights[kept])


def score_on_answers(
    network: Network,
    answered: Answered,
    classifiers: dict[str, Classifier],
    *,
    metric: str,
    positive: int | None,
    folds: int,
    seed: int,
) -> tuple["pd.DataFrame", float]:
    """One row with each classifier's score, and the standard error of the first less the second.

    No model sees the class of a node that it is scored on, even if that is stored as a label. With several `folds`,
    it learns from the answers in the others.
    """
    count = len(answered.nodes)
    fold_of = stream(seed, "answers").permutation(count) % folds
    predicted = {name: np.zeros(count, dtype=int) for name in classifiers}
    scores = {name: np.zeros((count, len(network.classes))) for name in classifiers}
    with stage("Running folds", folds) as advance:
        for fold in range(folds):
            own, codes = fold_of == fold, network.codes.copy()
            codes[answered.nodes] = np.where(own, UNKNOWN, answered.truth)
            view = network._with_codes(codes).view()
            for name, classifier in classifiers.items():
                _, made = fit_on_all(classifier, view, view, network.classes, seed)
                predicted[name][own] = made.codes[answered.nodes[own]]
                scores[name][own] = made.probabilities[answered.nodes[own]]
            advance(1)
    measures = {name: _measure(metric, answered.truth, predicted[name], scores[name], positive) for name in classifiers}
    first, second, *_ = measures.values()
    resampled = answered.weights * stream(seed, "resamples").exponential(size=(_RESAMPLES, count))
    error = float(np.std([first(weights) - second(weights) for weights in resampled], ddof=1))
    row = {"trial": 0, "tested": count} | {name: measure(answered.weights) for name, measure in measures.items()}
    return pd.DataFrame([row]), error


def _measure(
    metric: str, truth: Ints, predicted: Ints, scores: Floats, positive: int | None
) -> Callable[[Floats], float]:
    """The metric, as a function of the nodes' weights."""
    from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

    if metric == "accuracy":
        return lambda weights: float(np.average(truth == predicted, weights=weights))
    if metric == "log_loss":
        losses = -np.log(np.maximum(scores[np.arange(len(truth)), truth], 1e-15))
        return lambda weights: float(np.average(losses, weights=weights))
    if metric == "macro_f1":
        return lambda weights: float(f1_score(truth, predicted, average="macro", sample_weight=weights))
    if positive is not None and positive not in truth:
        raise InputError(f"No answer is of the --positive class, so --metric {metric} is undefined. Use accuracy.")
    ranking = roc_auc_score if metric == "auc" else average_precision_score
    codes = np.unique(truth) if positive is None else [positive]
    return lambda weights: float(
        np.mean([ranking(truth == code, scores[:, code], sample_weight=weights) for code in codes])
    )
