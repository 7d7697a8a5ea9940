"""What made a run's predictions, kept so that it can be asked again."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from graphval.classifiers.protocol import Classifier, Model, Prediction, predict
from graphval.network.classes import Classes
from graphval.network.snapshot import View
from graphval.predict.trained import Trained


@dataclass(frozen=True, eq=False)
class Fitted:
    classifier: Classifier
    view: View  # what the model inferred on
    seed: int
    kept: Model | None  # the worst likely assignment keeps none
    examples: View | None = None  # what the fit saw, if not `view`
    reused: Trained | None = None  # if there was no fit, since an earlier run's model served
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
