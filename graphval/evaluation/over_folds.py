"""A metric over disjoint folds. Two metrics are biased in a small fold, by an amount that differs between classifiers.

A mean over folds keeps that bias while its variance shrinks, so a comparison would take the bias for skill.
"""

from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Floats
from graphval.evaluation.metrics import METRICS, Answers, Score, macro_f1, unbiased_average_precision

# Probabilities from different fits are on different scales, so a ranking is scored within its fold.
IN_A_FOLD = METRICS | {"average_precision": unbiased_average_precision}


@dataclass(frozen=True, eq=False)
class FoldScores:
    by_fold: Floats  # their mean is the score
    influence: Floats  # of each node on that mean, fold after fold


def over_folds(metric: str, folds: list[Answers]) -> FoldScores:
    if metric == "macro_f1":
        return _pooled(macro_f1(_joined(folds)), [len(fold.truth) for fold in folds])
    scores = [IN_A_FOLD[metric](fold) for fold in folds]
    influence = np.concatenate([score.influence for score in scores]) / len(folds)
    return FoldScores(np.array([score.value for score in scores]), influence)


def _pooled(score: Score, sizes: list[int]) -> FoldScores:
    """A fold that lacks a class cannot score it, so the folds are counted together. Each gets its pseudo-value."""
    pulls = np.add.reduceat(score.influence, np.cumsum(sizes) - sizes)
    return FoldScores(score.value + len(sizes) * (pulls - pulls.mean()), score.influence)


def _joined(folds: list[Answers]) -> Answers:
    arrays = ("truth", "predicted", "probabilities")
    joined = {name: np.concatenate([getattr(fold, name) for fold in folds]) for name in arrays}
    return Answers(**joined, positive=folds[0].positive)
