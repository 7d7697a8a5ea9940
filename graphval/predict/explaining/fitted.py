"""What made a run's predictions, kept so that it can be asked again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphval.classifiers.protocol import Classifier, Model
from graphval.network.snapshot import View


@dataclass(frozen=True, eq=False)
class Fitted:
    classifier: Classifier
    view: View  # what the model inferred on
    seed: int
    kept: Model | None  # the worst likely assignment keeps none

    @cached_property
    def model(self) -> Model:
        if self.kept is not None:
            return self.kept
        return self.classifier.fit(self.view, np.flatnonzero(self.view.labelled), self.seed)
