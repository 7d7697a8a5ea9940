"""A scikit-learn classifier on a node's circles: for learning forward in time, and for crowded groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.errors import InputError
from graphval.base.progress import stage
from graphval.classifiers.circle_features import CircleFeatures, CircleLayout
from graphval.classifiers.encoding import Table
from graphval.classifiers.estimators import Fitted, fit_estimator
from graphval.classifiers.folds import deal, sparing_rare_classes
from graphval.classifiers.prior import Prior, PriorModel
from graphval.classifiers.protocol import Inference
from graphval.network.classes import UNKNOWN, recode
from graphval.network.snapshot import View

FORWARD = "It learned forward in time: each example saw only earlier nodes, and classes as late as they really arrive"
_ROWS_PER_BLOCK = 100_000
_FOLDS = 5
_WITHOUT_A_PAST, _ENOUGH = 0.35, 100  # a share of the labels; examples of each class


@dataclass(frozen=True, eq=False)
class CircleModel:
    prior: PriorModel
    layout: CircleLayout
    fitted: Fitted

    @property
    def forward(self) -> bool:
        return self.layout.forward

    @property
    def description(self) -> str | None:
        return FORWARD if self.forward else None

    def infer(self, view: View) -> Inference:
        if self.forward and view._timeline is None:
            raise InputError("This model learned forward in time, so it needs each node's time. Name it with --time.")
        codes, features = recode(view.codes, view.classes, self.prior.classes), CircleFeatures(self.layout, view)
        features.show(codes)
        probabilities, reached = np.zeros((len(view), len(self.prior.classes)), np.float32), codes != UNKNOWN
        wanted = np.flatnonzero(~view.labelled if view._cut is None else ~view.labelled & ~view._cut)
        with stage("Classifying"):
            for start in range(0, len(wanted), _ROWS_PER_BLOCK):
                nodes = wanted[start : start + _ROWS_PER_BLOCK]
                table, reached[nodes] = features.table(nodes)
                probabilities[nodes] = self.probabilities(table)
        return self.prior.completing(view, probabilities, reached)

    def probabilities(self, table: Table) -> Floats:
        """The examples had more than their share of the rare classes, which is undone here."""
        weighted = self.fitted.probabilities(table) * (self.prior.shares / np.maximum(self.fitted.shares, 1e-12))
        return np.asarray(weighted / np.maximum(weighted.sum(axis=1, keepdims=True), 1e-300))


class CircleFit:
    """Fits on one view, whose features it builds once."""

    def __init__(self, view: View, train: Ints, seed: int, for_trees: bool) -> None:
        self._view, self._seed = view, seed
        self._layout = CircleLayout.fit(view, Prior().fit(view, train, seed).shares, for_trees)
        self._features = CircleFeatures(self._layout, view)

    def model(self, estimator: Any, train: Ints, most: int) -> CircleModel:
        view, train = self._view, before_the_frontier(self._view, train)
        examples = sparing_rare_classes(most, view, _with_a_past(view, train), self._seed)
        fitted = fit_estimator(estimator, self.rows(examples)[0], view.codes[examples], len(view.classes), self._seed)
        return CircleModel(Prior().fit(view, train, self._seed), self._layout, fitted)

    def rows(self, nodes: Ints) -> tuple[Table, Mask]:
        """The features that some labelled nodes would have had, were they to be predicted."""
        view, features = self._view, self._features
        if view._timeline is None or view._timeline.lag is None:
            return self._rows_in_folds(nodes)
        gaps = view._timeline.lag.gaps
        drawn = gaps[(view.uniforms(1, self._seed, "gaps", nodes=nodes)[:, 0] * len(gaps)).astype(int)]
        features.show(view.codes)
        return features.table(nodes, drawn if self._layout.label_delay is None else 0.0)

    def _rows_in_folds(self, nodes: Ints) -> tuple[Table, Mask]:
        """Were only its own class left out of a group's count, a tree could read that class from what is missing."""
        folds, parts = deal(_FOLDS, self._view, nodes, self._seed), []
        for fold in np.unique(folds):
            self._features.show(self._view.hiding(nodes[folds == fold]).codes)
            parts.append(self._features.table(nodes[folds == fold]))
        order = np.argsort(np.argsort(folds, kind="stable"))
        return Table.stacked([table for table, _ in parts]).of(order), np.hstack([seen for _, seen in parts])[order]


def _with_a_past(view: View, train: Ints) -> Ints:
    """The first examples saw far less behind them than the nodes to predict will. They go, if they can be spared."""
    if view._timeline is None or not view._forward:
        return train
    time = view._timeline.seconds
    later: Ints = train[time[train] >= np.nanquantile(time[view.labelled], _WITHOUT_A_PAST)]
    enough = np.bincount(view.codes[later], minlength=len(view.classes))[np.unique(view.codes[train])].min() >= _ENOUGH
    return later if enough else train


def before_the_frontier(view: View, train: Ints) -> Ints:
    """Of later nodes only a few have a class yet, and those that are known soonest are not typical."""
    if view._timeline is None or view._timeline.lag is None:
        return train
    earlier: Ints = train[view._timeline.seconds[train] <= view._timeline.lag.frontier]
    return earlier if len(earlier) else train
