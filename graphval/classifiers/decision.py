"""Class weights and a threshold, which turn any classifier's probabilities toward a rare class."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from graphval.base.arrays import Floats, Ints
from graphval.base.errors import InputError
from graphval.classifiers.protocol import Classifier, Inference, Model, _check, most_probable, name_of
from graphval.network.classes import Class, Classes, find_class
from graphval.network.snapshot import View


@dataclass(frozen=True, eq=False)
class Decided:
    """`classifier`, with its probabilities weighted and then held against the threshold."""

    classifier: Classifier
    class_weight: str | Mapping[Any, float] | None
    threshold: float | None
    positive: Class | None

    def __post_init__(self) -> None:
        weights, threshold = self.class_weight, self.threshold
        if isinstance(weights, Mapping):
            for value, weight in weights.items():
                if not isinstance(weight, Real) or not 0 < float(weight) < np.inf:
                    raise InputError(f"--class-weight gives `{value}` the weight `{weight}`. Give a number above 0.")
        elif weights not in (None, "balanced"):
            raise InputError(f"--class-weight cannot be `{weights}`. Use `balanced`, or give each CLASS=WEIGHT.")
        if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise InputError(f"--threshold is `{threshold}`. Give a probability from 0 to 1.")
        if threshold is not None and self.positive is None:
            raise InputError("--threshold needs the class that it applies to. Name it with --positive.")

    @property
    def name(self) -> str:
        return name_of(self.classifier)

    def require_classes(self, classes: Classes) -> None:
        """Refuse a name that is none of a network's `classes`. A view cannot tell, as it may lack a rare class."""
        if self.threshold is not None:
            find_class(self.positive, classes, "--positive")
        for value in self.class_weight if isinstance(self.class_weight, Mapping) else ():
            find_class(value, classes, "--class-weight")

    def fit(self, view: View, train: Ints, seed: int) -> "DecidedModel":
        weights = self.class_weight
        if isinstance(weights, str):
            counts = np.bincount(view.codes[train], minlength=len(view.classes))
            weights = {value: counts.max() / count for value, count in zip(view.classes, counts, strict=True) if count}
        return DecidedModel(self.classifier.fit(view, train, seed), weights or {}, self.threshold, self.positive, seed)


@dataclass(frozen=True, eq=False)
class DecidedModel:
    model: Model
    weights: Mapping[Any, float]
    threshold: float | None
    positive: Class | None
    seed: int

    @property
    def description(self) -> str | None:
        return getattr(self.model, "description", None)

    @property
    def forward(self) -> bool:
        return bool(getattr(self.model, "forward", False))

    def infer(self, view: View) -> Inference:
        inference = self.model.infer(view)
        _check(inference, len(view), getattr(inference, "classes", ()))
        inference = replace(inference, _fixed=replace(self, model=inference._fixed or self.model))
        if self.weights:
            inference = replace(inference, probabilities=self._weighted(inference), predicted=None)
        column = _column(self.positive, inference.classes)
        if self.threshold is None or column is None:
            return inference
        # Compared as they will be reported, in float32.
        scores = np.array(inference.probabilities, dtype=np.float32)
        scores[:, column] = np.where(scores[:, column] >= np.float32(self.threshold), np.inf, -np.inf)
        predicted = most_probable(scores, view, self.seed)
        if inference.predicted is not None:
            predicted = np.where(
                (predicted == column) | (inference.predicted == column), predicted, inference.predicted
            )
        return replace(inference, predicted=predicted)

    def _weighted(self, inference: Inference) -> Floats:
        """Nodes that nothing reached stay with the most common class."""
        factors = np.ones(len(inference.classes))
        for value, weight in self.weights.items():
            if (column := _column(value, inference.classes)) is not None:
                factors[column] = weight
        weighted = inference.probabilities * (factors / factors.max())
        weighted /= np.maximum(weighted.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        return np.where(np.asarray(inference.reached)[:, None], weighted, inference.probabilities)


def _column(value: object, classes: Classes) -> int | None:
    try:
        return None if value is None else find_class(value, classes, "")
    except InputError:
        return None
