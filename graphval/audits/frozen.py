"""The predictions that an audit began with."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.bounds.losses import Loss, class_codes, losses_of
from graphval.network.attributes import Attribute
from graphval.network.classes import Class, Classes, as_text, recode
from graphval.network.task import Task


@dataclass(frozen=True, kw_only=True, eq=False)
class Frozen:
    """Predictions for working nodes, from a run or from another tool's `property`. Each array follows `keys`."""

    keys: Array
    classes: Classes
    predicted: Ints  # -1 where another tool gave none, which is always wrong
    declared: bool = False  # whether `classes` were declared to be all that there are
    positive: Class | None = None
    top: Mask | None = None  # the flags, where they are the top K and not the predicted class
    confidence: Floats | None = None
    probability: Floats | None = None  # of `positive`
    accepted: Mask | None = None  # by the run or, where it could accept none, as planned from its confidence
    probabilities: Floats | None = None  # [node, class], if the run asked for sets
    rest: Class | None = None  # with positives only: the class that stands for all others
    rest_names: tuple[Class, ...] = ()  # what auditors have called it
    unknown: tuple[str, ...] = ()  # the values that mean no class
    accept_at: float | None = None
    per_class: Classes | None = None  # the classes that get bounds of their own
    setup: str | None = None  # a digest of the settings that made the predictions
    groups: Attribute | None = None
    values: Floats | None = None
    task: Task | None = None
    run_id: str | None = None
    property: str | None = None
    promised: dict[str, Any] | None = None  # if the run was guaranteed: its `statements`, `fingerprint` and `audit_id`

    @cached_property
    def no_class(self) -> set[str]:
        return {*self.unknown, *map(as_text, self.task.unknown if self.task else ())}

    def flags(self, positive: Class | None) -> Mask | None:
        if positive is None:
            return None
        if self.top is not None and positive == self.positive:
            return self.top
        return np.asarray(self.predicted == self.classes.index(positive))

    def losses(self, positive: Class | None) -> dict[str, Loss]:
        code = None if positive is None else self.classes.index(positive)
        everyone = np.ones(len(self.keys), dtype=bool)
        each = self.per_class and class_codes(self.per_class, self.classes)
        return losses_of(everyone, self.predicted, self.flags(positive), code, self.accepted, self.groups, each or None)

    def meaning(self, typed: Class | None) -> Class | None:
        """The class that an answer stands for, or None if it is no answer."""
        if typed is None or as_text(typed) in self.no_class:
            return None
        return typed if self.rest is None or typed == self.positive else self.rest

    def errors_follow(self, positive: Class | None) -> bool:
        """Whether every error is a false alarm or a miss."""
        two = self.declared and len(self.classes) == 2
        return two and positive is not None and self.top is None and bool((self.predicted >= 0).all())

    def with_classes(self, classes: Classes) -> "Frozen":
        """The same predictions, as positions in a longer list of classes."""
        predicted = recode(self.predicted, self.classes, classes)
        if classes == self.classes:
            return self
        probabilities = self.probabilities  # an answer may have brought a new class, so no set may hold it
        if probabilities is not None:
            probabilities = np.c_[probabilities, np.full(len(predicted), -np.inf)][
                :, recode(np.arange(len(classes)), classes, self.classes)
            ]
        return replace(self, classes=classes, predicted=predicted, probabilities=probabilities, declared=False)
