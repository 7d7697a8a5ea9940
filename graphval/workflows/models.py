"""`fit` and `load_model`: a model that is fitted once, and predicts for other networks."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from graphval.base.errors import InputError
from graphval.base.ids import now
from graphval.base.options import with_options
from graphval.base.paths import drafting
from graphval.base.public import public
from graphval.classifiers.protocol import Model as Inferring
from graphval.files.opening import read_bytes
from graphval.network.class_lists import name_for_the_rest
from graphval.network.classes import Classes, find_class
from graphval.network.snapshot import Network, View
from graphval.network.task import as_tuple
from graphval.predict.classify import classifier_for, describe, flagging_of, require_examples, with_classes
from graphval.predict.positives import as_two_classes
from graphval.predict.results import Classification
from graphval.predict.settings import Predicting
from graphval.predict.sources import Learning
from graphval.predict.trained import Trained
from graphval.saved import models


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A fitted classifier. Get one from `fit` or `load_model`."""

    _trained: Trained

    @property
    def classes(self) -> Classes:
        """The classes that it was fitted on."""
        return self._trained.classes

    @property
    def fitted_at(self) -> str:
        """When it was fitted, as ISO text in UTC."""
        return self._trained.fitted_at

    def __repr__(self) -> str:
        return f"<Model {self._trained.classifier}: {len(self.classes)} classes, fitted at {self.fitted_at}>"

    def predict(self, network: Network) -> Classification:
        """Predict the network's unlabelled nodes, as `classify` would without its fit. Known classes are evidence."""
        _require_network(network)
        if not network.working.any():
            raise InputError(
                f"There is nothing to predict: all {network.design.scope.sum():,} nodes in scope have a class."
            )
        return predict_with(self._trained, network, self._trained.model_for(network))

    def save(self, path: str | Path) -> None:
        """Save it as one file of plain arrays, which `load_model` reads."""
        data = models.to_bytes(self._trained)
        try:
            with drafting(Path(path)) as draft:
                draft.write_bytes(data)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Name a file that you may write.") from error


def fit_with(network: Network, settings: Predicting) -> Model:
    """Fit a classifier on the network's labels, to save it or to predict other networks.

    Whatever predicting reads from a network as a whole, such as scales and vocabularies, is fixed now.

    Example:
        gv.fit(network).save("fraud.graphval")
        gv.load_model("fraud.graphval").predict(next_week).predictions
    """
    _require_network(network)
    network = as_two_classes(network, settings)
    require_examples(network)
    flagging = flagging_of(network, settings)
    source = Learning(classifier_for(network, settings, flagging), settings.seed)
    trained = Classification(
        **describe(network, settings, source, None, source.predict(network)), started_at=now()
    )._trained
    assert trained is not None
    return Model(trained)


fit = with_options(Predicting, fit_with)


@public()
def load_model(path: str | Path, *, trusted: str | Sequence[str] = ()) -> Model:
    """The model that `Model.save` wrote. Loading runs no code from the file.

    Args:
        path: The file.
        trusted: If it holds a class of your own: that class's import path, or its module's. One or several.
    """
    return Model(models.from_bytes(read_bytes(Path(path)), str(path), as_tuple(trusted)))


def predict_with(trained: Trained, network: Network, model: Inferring) -> Classification:
    """`model` is one of the two forms of `trained`."""
    settings, network = settings_of(trained), in_its_classes(trained, network)
    source = Learning(AlreadyFitted(trained.classifier, model), settings.seed, stored=trained, reused=model)
    facts = describe(network, settings, source, flagging_of(network, settings), source.predict(network))
    facts["warnings"] = [each for each in facts["warnings"] if each.code != "never_predicted"]
    return Classification(**facts, started_at=now())


def settings_of(trained: Trained) -> Predicting:
    return Predicting(
        **{each.name: trained.settings[each.name] for each in fields(Predicting) if each.name in trained.settings}
    )


def in_its_classes(trained: Trained, network: Network) -> Network:
    """A small network may have no node of the positive class, or none with any class."""
    settings, positive = settings_of(trained), None
    if settings.positive is not None:
        positive = trained.classes[find_class(settings.positive, trained.classes, "--positive")]
    if positive is None or not (
        settings.positives_only or set(trained.classes) == {positive, name_for_the_rest(positive)}
    ):
        return with_classes(replace(network, lists=None), trained.classes)  # of several classes, one is evidence enough
    if network.lists is None and set(network.classes) <= set(trained.classes):
        return with_classes(network, trained.classes)
    known = network if positive in network.classes else replace(with_classes(network, (positive,)), lists=None)
    return with_classes(known._one_against_the_rest(positive), trained.classes)


@dataclass(frozen=True)
class AlreadyFitted:
    name: str
    model: Inferring

    def fit(self, view: View, train: object, seed: int) -> Inferring:
        return self.model


def _require_network(network: Network) -> None:
    if not isinstance(network, Network):
        raise InputError(f"Give a graphval.Network, not {type(network).__name__}. See Network.from_frames.")
    if network.supplied is not None:
        raise InputError(
            "This network holds another tool's predictions, so there is no model. Leave out --predictions."
        )
