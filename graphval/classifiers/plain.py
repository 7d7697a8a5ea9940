"""Fitted linear models and trees as plain arrays.

They predict what scikit-learn's do. But they can be saved without running code on loading, they outlast its versions,
and they need none of the seconds that importing it takes.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from graphval.base.arrays import Floats, Ints
from graphval.base.compiled import in_threads, kernel

_ROWS_PER_BLOCK = 4_000


class Plain(ABC):
    @abstractmethod
    def predict_proba(self, rows: Any) -> Floats:
        """`rows` may be dense or sparse."""


@dataclass(frozen=True, eq=False)
class Linear(Plain):
    coef_: Floats
    intercept_: Floats

    def predict_proba(self, rows: Any) -> Floats:
        return _from_scores(rows @ self.coef_.T + self.intercept_)


@dataclass(frozen=True, eq=False)
class Trees(Plain):
    """The nodes of all the trees, end to end. A row goes left if its value is at most the threshold."""

    used: Ints  # the columns that any tree reads
    roots: Ints
    outputs: Ints  # for each tree, the first of the scores that it adds to
    columns: Ints  # among `used`; -1 at a leaf
    thresholds: Floats
    children: Ints  # [node, left or right]
    values: Floats  # [node, score]
    baseline: Floats
    boosted: bool  # whether the scores are summed log odds, and not probabilities to be averaged

    def predict_proba(self, rows: Any) -> Floats:
        rows = rows[:, self.used]
        rows = np.ascontiguousarray(rows.toarray() if sparse.issparse(rows) else rows, dtype=np.float32)
        scores = np.tile(self.baseline, (len(rows), 1))
        nodes = self.roots, self.outputs, self.columns, self.thresholds, self.children, self.values
        parts = [slice(start, start + _ROWS_PER_BLOCK) for start in range(0, len(rows), _ROWS_PER_BLOCK)]
        in_threads(lambda part: _add_leaves(rows[part], scores[part], *nodes), parts)
        return _from_scores(scores) if self.boosted else scores / len(self.roots)


@dataclass(frozen=True, eq=False)
class Mean(Plain):
    parts: tuple[Plain, ...]

    def predict_proba(self, rows: Any) -> Floats:
        return np.asarray(np.mean([part.predict_proba(rows) for part in self.parts], axis=0))


def as_plain(estimator: Any) -> Any:
    """The plain form of a fitted estimator, or the estimator itself if it has none."""
    kind = type(estimator).__name__ if type(estimator).__module__.startswith("sklearn.") else None
    if kind == "LogisticRegression" and getattr(estimator, "multi_class", None) != "ovr":
        return estimator if estimator.solver == "liblinear" else Linear(estimator.coef_, estimator.intercept_)
    if kind in ("RandomForestClassifier", "ExtraTreesClassifier", "DecisionTreeClassifier"):
        return _forest([each.tree_ for each in getattr(estimator, "estimators_", [estimator])])
    if kind == "HistGradientBoostingClassifier" and estimator.is_categorical_ is None:
        return _boosted(estimator)
    if kind == "VotingClassifier" and estimator.voting == "soft" and estimator.weights is None:
        parts = tuple(map(as_plain, estimator.estimators_))
        return Mean(parts) if all(isinstance(part, Plain) for part in parts) else estimator
    return estimator


def _forest(trees: list[Any]) -> Trees:
    nodes = [
        (each.feature, each.threshold, np.c_[each.children_left, each.children_right], each.value[:, 0])
        for each in trees
    ]
    return _joined(nodes, [0] * len(trees), np.zeros(trees[0].value.shape[2]), boosted=False)


def _boosted(estimator: Any) -> Any:
    """scikit-learn has no public view of these trees. If its private one changes, the estimator serves as it is."""
    try:
        trees = [(at, tree.nodes) for step in estimator._predictors for at, tree in enumerate(step)]
        nodes = [
            (
                np.where(each["is_leaf"], -1, each["feature_idx"].astype(np.int64)),
                each["num_threshold"],
                np.c_[each["left"], each["right"]],
                each["value"][:, None],
            )
            for _, each in trees
        ]
        return _joined(nodes, [at for at, _ in trees], np.ravel(estimator._baseline_prediction), boosted=True)
    except (AttributeError, KeyError, ValueError):
        return estimator


def _joined(trees: list[Any], outputs: list[int], baseline: Floats, boosted: bool) -> Trees:
    columns, thresholds, children, values = (np.concatenate(part) for part in zip(*trees, strict=True))
    sizes = [len(tree[0]) for tree in trees]
    roots, used = np.cumsum([0, *sizes[:-1]]), np.unique(columns[columns >= 0])
    return Trees(
        used=used,
        roots=roots.astype(np.int32),
        outputs=np.array(outputs, dtype=np.int32),
        columns=np.where(columns >= 0, np.searchsorted(used, columns), -1).astype(np.int32),
        thresholds=thresholds.astype(np.float64),
        children=np.ascontiguousarray(children + np.repeat(roots, sizes)[:, None], dtype=np.int32),
        values=np.ascontiguousarray(values * (columns < 0)[:, None], dtype=np.float64),
        baseline=baseline.astype(np.float64),
        boosted=boosted,
    )


def _from_scores(scores: Floats) -> Floats:
    if scores.shape[1] > 1:
        return np.asarray(special.softmax(scores, axis=1))
    second = special.expit(scores)
    return np.hstack([1 - second, second])


@kernel
def _add_leaves(
    rows: Floats,
    scores: Floats,
    roots: Ints,
    outputs: Ints,
    columns: Ints,
    thresholds: Floats,
    children: Ints,
    values: Floats,
) -> None:
    for tree in range(len(roots)):
        for row in range(len(rows)):
            node = roots[tree]
            while columns[node] >= 0:
                node = children[node, np.uint8(rows[row, columns[node]] > thresholds[node])]
            for at in range(values.shape[1]):
                scores[row, outputs[tree] + at] += values[node, at]
