"""A fitted model as a value, with what it needs to be used on another day and another network."""

from dataclasses import dataclass
from typing import Any

from graphval.base.arrays import Ints
from graphval.classifiers.protocol import Classifier, Model, name_of
from graphval.network.classes import Classes
from graphval.network.fingerprint import digest
from graphval.network.snapshot import Network, View


@dataclass(frozen=True, kw_only=True, eq=False)
class Trained:
    model: Model  # as it was fitted
    fixed: Model  # with what it read from its network as a whole fixed, so that it serves for any part of any other
    classifier: str
    classes: Classes
    kinds: dict[str, str]  # of the features
    settings: dict[str, Any]
    fitted_at: str
    fingerprint: str  # of its network
    labels: str  # a digest of that network's labels and design
    examples: str  # a digest of the labels that the fit saw
    held_out: int  # how many it did not

    def model_for(self, network: Network) -> Model:
        """On its own network it repeats its first predictions to the last digit."""
        return self.model if network.fingerprint == self.fingerprint else self.fixed

    def suits(self, network: Network, settings: dict[str, Any]) -> bool:
        """Whether it can stand in for a fit on this network. With a share of positives, scores mean another thing."""
        same_scores = ("positive_share" in settings) == ("positive_share" in self.settings)
        return self.classes == network.classes and self.kinds == kinds_of(network) and same_scores


@dataclass(frozen=True, eq=False)
class Remembering:
    """A classifier that does not fit again on the very labels that it was fitted on before."""

    classifier: Classifier
    stored: Trained

    @property
    def name(self) -> str:
        return name_of(self.classifier)

    def fit(self, view: View, train: Ints, seed: int) -> Model:
        same = examples_of(view) == self.stored.examples
        return self.stored.model if same else self.classifier.fit(view, train, seed)


def kinds_of(network: Network) -> dict[str, str]:
    return {name: attribute.kind for name, attribute in network.attributes.items()}


def examples_of(view: View) -> str:
    return digest([view.keys[view.labelled], view.codes[view.labelled], view.classes])


def labels_of(network: Network) -> str:
    known, design = network.known, network.design.of(network.known)
    sampling = design.scope, design.cohorts, design.cohort_names, design.working_probability
    return digest([network.keys[known], network.codes[known], network.classes, *sampling])
