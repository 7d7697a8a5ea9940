"""The two steps that every classifier follows, and the one way that their output becomes predictions."""

from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.errors import InputError, some
from graphval.base.progress import stage
from graphval.network.classes import Classes, recode
from graphval.network.snapshot import View


@dataclass(frozen=True, kw_only=True, eq=False)
class Inference:
    """What a model infers for every node of a view."""

    classes: Classes  # the columns of `probabilities`
    probabilities: Floats  # a row per node
    reached: Mask  # whether any evidence reached the node
    converged: bool = True
    predicted: Ints | None = None  # positions in `classes`; by default the most probable, with ties at random
    # The model, with whatever it read from this view as a whole fixed, such as a mean. None if it read nothing so.
    _fixed: "Model | None" = None


class Model(Protocol):
    """A fitted, picklable classifier. An optional `description` says what was fitted or chosen."""

    def infer(self, view: View) -> Inference:
        """`view` may show other classes than the one fitted on, or be another network."""


@runtime_checkable
class Classifier(Protocol):
    """A method of classification. An optional `name` is shown in results."""

    def fit(self, view: View, train: Ints, seed: int) -> Model:
        """`train` holds the positions of the examples, whose classes `view` shows. It may show more."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Prediction:
    """An inference that has been checked, decided, and put in terms of one class list."""

    codes: Ints  # -1 where another tool gave no prediction
    probabilities: Floats
    reached: Mask
    converged: bool
    # How much of `probabilities` the source stated. The rest is filled in, to plan samples by, and is never shown.
    stated: Literal["all", "confidence", "classes"] = "all"
    fixed: Model | None = None  # the model that made it, ready for other networks: see `Inference`

    @property
    def confidence(self) -> Floats:
        return self.probabilities[np.arange(len(self.codes)), self.codes]


def predict(model: Model, view: View, classes: Classes, seed: int) -> Prediction:
    """Run `model` on `view`. The result is in terms of `classes`, and shown classes stay as they are."""
    inference = model.infer(view)
    _check(inference, len(view), classes)
    decided = inference.predicted
    if decided is None:
        decided = most_probable(inference.probabilities, view, seed)
    codes = recode(decided, inference.classes, classes)
    probabilities = np.zeros((len(view), len(classes)), dtype=np.float32)
    probabilities[:, [classes.index(value) for value in inference.classes]] = inference.probabilities
    shown = np.flatnonzero(view.labelled)
    codes[shown] = recode(view.codes[shown], view.classes, classes)
    probabilities[shown] = 0
    probabilities[shown, codes[shown]] = 1
    reached = np.asarray(inference.reached, dtype=bool) | view.labelled
    settled, fixed = bool(inference.converged), inference._fixed or model
    return Prediction(codes=codes, probabilities=probabilities, reached=reached, converged=settled, fixed=fixed)


def fit_and_predict(classifier: Classifier, view: View, classes: Classes, seed: int) -> Prediction:
    """Train on every class that `view` shows, and predict the rest."""
    return predict(classifier.fit(view, np.flatnonzero(view.labelled), seed), view, classes, seed)


def fit_on_all(
    classifier: Classifier, examples: View, view: View, classes: Classes, seed: int
) -> tuple[Model, Prediction]:
    """The one fit behind a run's predictions, with progress."""
    with stage("Fitting"):
        model = classifier.fit(examples, np.flatnonzero(examples.labelled), seed)
    with stage("Inferring"):
        return model, predict(model, view, classes, seed)


def most_probable(scores: Floats, view: View, seed: int) -> Ints:
    """Each row's highest column. Among equal scores, the highest of `tie_priorities` wins."""
    best = scores.argmax(axis=1)
    tied = scores == np.take_along_axis(scores, best[:, None], axis=1)
    rows = np.flatnonzero(np.count_nonzero(tied, axis=1) > 1)
    best[rows] = np.where(tied[rows], tie_priorities(view, rows, scores.shape[1], seed), -1).argmax(axis=1)
    return np.asarray(best)


def tie_priorities(view: View, nodes: Ints, classes: int, seed: int) -> Floats:
    return view.uniforms(classes, seed, "ties", nodes=nodes)


def name_of(classifier: Classifier) -> str:
    return str(getattr(classifier, "name", type(classifier).__name__))


def _check(inference: Inference, nodes: int, classes: Classes) -> None:
    if not isinstance(inference, Inference):
        raise InputError(f"A model's `infer` must return a graphval.Inference, not {type(inference).__name__}.")
    shape = (nodes, len(inference.classes))
    if np.shape(inference.probabilities) != shape or np.shape(inference.reached) != (nodes,):
        raise InputError(
            f"A model's `infer` gave probabilities of shape {np.shape(inference.probabilities)} and `reached` of "
            f"shape {np.shape(inference.reached)}. They must be {shape} and {(nodes,)}: a row for every node."
        )
    if not np.isfinite(inference.probabilities).all():
        raise InputError("A model's `infer` gave probabilities that are not finite. Every node needs a prediction.")
    decided = inference.predicted
    if decided is not None and (np.shape(decided) != (nodes,) or not 0 <= decided.min() <= decided.max() < shape[1]):
        raise InputError("A model's `predicted` must hold a position in `classes` for every node; none may abstain.")
    if stray := [value for value in inference.classes if value not in classes]:
        raise InputError(f"A model's `infer` gave the classes {some(stray)}, which the network does not have.")
