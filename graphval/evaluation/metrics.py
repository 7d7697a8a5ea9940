"""The metrics. Each also says how much every test node moves it, which is what a comparison's variance is made of."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.network.classes import Classes, as_text

_LEAST_PROBABILITY = 1e-15  # a true class given no chance at all would make the log loss infinite


@dataclass(frozen=True, kw_only=True, eq=False)
class Answers:
    """Predictions for some test nodes, beside the truth."""

    truth: Ints
    predicted: Ints
    probabilities: Floats
    positive: int | None  # the class that AUC and average precision are about; None averages over the classes


@dataclass(frozen=True, eq=False)
class Score:
    value: float
    influence: Floats  # the derivative of `value` by each node's weight


class UndefinedError(Exception):
    """A metric has no value on these test nodes. The message says why."""


def accuracy(answers: Answers) -> Score:
    return _mean((answers.truth == answers.predicted).astype(np.float64))


def log_loss(answers: Answers) -> Score:
    given = answers.probabilities[np.arange(len(answers.truth)), answers.truth].astype(np.float64)
    return _mean(-np.log(np.maximum(given, _LEAST_PROBABILITY)))


def macro_f1(answers: Answers) -> Score:
    """The mean over the classes that are in the truth or the predictions."""
    truth, predicted = answers.truth, answers.predicted
    actual, called, hits = _counts(answers)
    both = np.maximum(actual + called, 1)
    f1, classes = 2 * hits / both, np.count_nonzero(actual + called)
    influence = (2 * (truth == predicted) - f1[truth]) / both[truth] - (f1 / both)[predicted]
    return Score(float(f1.sum() / classes), influence / classes)


def auc(answers: Answers) -> Score:
    return _against_the_rest(_auc, answers)


def average_precision(answers: Answers) -> Score:
    return _against_the_rest(_average_precision, answers)


def unbiased_average_precision(answers: Answers) -> Score:
    """Average precision in which no positive node counts toward its own precision.

    Counting itself lifts random scores by about log(n) / n over n nodes, and tied scores by nothing.
    """
    return _against_the_rest(_precision_of_the_others, answers)


METRICS: dict[str, Callable[[Answers], Score]] = {
    metric.__name__: metric for metric in (accuracy, auc, average_precision, macro_f1, log_loss)
}
TITLES = dict(zip(METRICS, ("accuracy", "AUC", "average precision", "macro F1", "log loss"), strict=True))


def all_metrics(answers: Answers, classes: Classes) -> tuple[dict[str, float], dict[str, str]]:
    """Every metric by name, with NaN where it is undefined; and the reason for each of those."""
    values, reasons = {}, {}
    for name, metric in METRICS.items():
        try:
            values[name] = metric(answers).value
        except UndefinedError as reason:
            values[name], reasons[name] = np.nan, str(reason)
    for value, actual, called, hits in zip(classes, *_counts(answers), strict=True):
        for name, total, lack in (
            (f"precision[{as_text(value)}]", called, "the class was never predicted"),
            (f"recall[{as_text(value)}]", actual, "no test node has the class"),
        ):
            values[name] = hits / total if total else np.nan
            if not total:
                reasons[name] = lack
    return values, reasons


def _mean(values: Floats) -> Score:
    return Score(float(values.mean()), (values - values.mean()) / len(values))


def _counts(answers: Answers) -> list[Ints]:
    """Per class: how many nodes have it, how many were given it, and how many both."""
    truth, predicted, classes = answers.truth, answers.predicted, answers.probabilities.shape[1]
    return [np.bincount(codes, minlength=classes) for codes in (truth, predicted, truth[truth == predicted])]


def _against_the_rest(metric: Callable[[Mask, Ints, Ints, Ints], Score], answers: Answers) -> Score:
    present = np.unique(answers.truth)
    if len(present) < 2:
        raise UndefinedError("all the test nodes have one class")
    if answers.positive is not None and answers.positive not in present:
        raise UndefinedError("no test node has the positive class")
    codes = present if answers.positive is None else [answers.positive]
    value, influence = 0.0, np.zeros(len(answers.truth))
    for code in codes:
        positive = answers.truth == code
        distinct, rank = np.unique(-answers.probabilities[:, code], return_inverse=True)
        positives, negatives = (np.bincount(rank[side], minlength=len(distinct)) for side in (positive, ~positive))
        score = metric(positive, rank, positives, negatives)
        value, influence = value + score.value, influence + score.influence
    return Score(value / len(codes), influence / len(codes))


def _auc(positive: Mask, rank: Ints, positives: Ints, negatives: Ints) -> Score:
    """`rank` places each node among the distinct scores, highest first; the last two count the nodes at each."""
    outranks = 1 - (negatives.cumsum() - negatives / 2) / negatives.sum()
    outranked = (positives.cumsum() - positives / 2) / positives.sum()
    value = float(positives @ outranks / positives.sum())
    influence = np.where(
        positive, (outranks[rank] - value) / positives.sum(), (outranked[rank] - value) / negatives.sum()
    )
    return Score(value, influence)


def _average_precision(positive: Mask, rank: Ints, positives: Ints, negatives: Ints) -> Score:
    called = (positives + negatives).cumsum()
    precision = positives.cumsum() / called
    value = float(positives @ precision / positives.sum())
    # A node counts in the precision at its own score and at every lower one.
    gain, loss = (np.cumsum((positives * part / called)[::-1])[::-1] for part in (1, precision))
    return Score(value, (positive * (precision[rank] - value + gain[rank]) - loss[rank]) / positives.sum())


def _precision_of_the_others(positive: Mask, rank: Ints, positives: Ints, negatives: Ints) -> Score:
    other_hits, others = positives.cumsum() - 1, (positives + negatives).cumsum() - 1
    if others[0] == 0:  # a node alone at the top has none above it, and takes those at the next score
        other_hits[0], others[0] = other_hits[1], others[1]
    value = float(positives @ (other_hits / others) / positives.sum())
    return Score(value, _average_precision(positive, rank, positives, negatives).influence)
