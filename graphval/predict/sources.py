"""Where a run's predictions come from. Whatever bounds, shows or stores them takes the value, and fits nothing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from graphval.base.progress import stage
from graphval.classifiers.protocol import Classifier, Model, Prediction, fit_on_all, name_of, predict
from graphval.network.snapshot import Network
from graphval.predict.explaining.fitted import Fitted
from graphval.predict.trained import Trained


@dataclass(frozen=True, eq=False)
class Predicted:
    """A prediction for each node of a network and, if a model of ours made them, that model."""

    prediction: Prediction
    fitted: Fitted | None = None


class Source(ABC):
    """Something that gives predictions for a network."""

    may_be_held_still: ClassVar[bool] = True  # whether an audit may keep an earlier class where the new is no better

    @property
    @abstractmethod
    def name(self) -> str:
        """What a result shows as its `classifier`."""

    @abstractmethod
    def predict(self, network: Network) -> Predicted:
        """Predictions in terms of the network's classes. They may use every class that it knows."""


@dataclass(frozen=True, eq=False)
class Learning(Source):
    """A classifier that is fitted for this run: on the network itself, or else on `train_on`."""

    classifier: Classifier
    seed: int
    train_on: Network | None = None
    stored: Trained | None = None  # an earlier run's model, to use in place of a fit
    reused: Model | None = None  # the form of it that suits the run's network

    @property
    def name(self) -> str:
        return name_of(self.classifier)

    def predict(self, network: Network) -> Predicted:
        view = network.view()
        if self.reused is not None:
            with stage("Inferring"):
                prediction = predict(self.reused, view, network.classes, self.seed)
            return Predicted(prediction, Fitted(self.classifier, view, self.seed, self.reused, reused=self.stored))
        examples = view if self.train_on is None else self.train_on.view()
        model, prediction = fit_on_all(self.classifier, examples, view, network.classes, self.seed)
        return Predicted(prediction, Fitted(self.classifier, view, self.seed, model, examples))
