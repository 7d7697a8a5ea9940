"""Fitting a classifier with a holdout's classes hidden, which gives the predictions that the holdout tests."""

from dataclasses import dataclass

from graphval.base.progress import stage
from graphval.bounds.holdout import Tested
from graphval.bounds.strata import Sample
from graphval.classifiers.protocol import Classifier, Model, Prediction, fit_on_all, predict
from graphval.network.snapshot import Network


@dataclass(frozen=True, kw_only=True, eq=False)
class TestedModel(Tested):
    """Tested predictions, with the model that made them."""

    model: Model

    def with_all_labels(self, refit: Classifier | None = None) -> tuple[Model, Prediction]:
        """The same model shown the held-out classes, or else `refit` fitted afresh."""
        if not self.sample.drawn.any():
            return self.model, self.prediction
        whole = self.network.view()
        if refit is not None:
            return fit_on_all(refit, whole, whole, self.network.classes, self.seed)
        with stage("Inferring with all labels"):
            return self.model, predict(self.model, whole, self.network.classes, self.seed)


def hide_and_predict(network: Network, classifier: Classifier, sample: Sample, seed: int) -> TestedModel:
    blind = network.view(network.known & ~sample.drawn)
    model, prediction = fit_on_all(classifier, blind, blind, network.classes, seed)
    return TestedModel(network=network, seed=seed, sample=sample, blind=blind, model=model, prediction=prediction)
