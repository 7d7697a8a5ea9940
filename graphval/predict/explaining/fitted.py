"""What made a run's predictions, kept so that it can be asked again."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from graphval.classifiers.protocol import Classifier, Model, Prediction, predict
from graphval.network.classes import Classes
from graphval.network.snapshot import View


@dataclass(frozen=True, eq=False)
class Fitted:
    classifier: Classifier
    view: View  # what the model inferred on
    seed: int
    kept: Model | None  # the worst likely assignment keeps none
    _inferred: dict[Classes, Prediction] = field(default_factory=dict)

    @cached_property
    def model(self) -> Model:
        if self.kept is not None:
            return self.kept
        return self.classifier.fit(self.view, np.flatnonzero(self.view.labelled), self.seed)

    def prediction(self, classes: Classes) -> Prediction:
        """The model's own, which a standing audit may have overruled in the run."""
        if classes not in self._inferred:
            self._inferred[classes] = predict(self.model, self.view, classes, self.seed)
        return self._inferred[classes]
