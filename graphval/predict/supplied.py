"""Another tool's predictions as the source of a run's. They are never altered, and nothing is fitted."""

from dataclasses import dataclass

import numpy as np

from graphval.base.errors import InputError
from graphval.base.notices import Notice
from graphval.base.options import flag_of, options_of
from graphval.classifiers.protocol import Prediction
from graphval.network.classes import UNKNOWN, recode
from graphval.network.snapshot import Network
from graphval.network.supplied import Supplied
from graphval.predict.settings import Predicting
from graphval.predict.sources import Predicted, Source

_UNSTATED = 0.8  # the confidence that an audit plans with, where the tool states none. No bound rests on it.
_FOR_CLASSIFIERS = (
    *("classifier", "inference", "parameters", "class_weight", "threshold", "positive_share", "train_on"),
    *("learn_from_answers", "change_margin", "holdout", "predict_with", "refit_every"),
    *("splits", "parts", "failed_parts", "without_replacement", "sampler"),
)
_NEED_CONFIDENCE = ("top", "accept_at")


@dataclass(frozen=True, eq=False)
class OtherTool(Source):
    supplied: Supplied

    may_be_held_still = False

    @property
    def name(self) -> str:
        return f"another tool, in `{self.supplied.name}`"

    def predict(self, network: Network) -> Predicted:
        """What the confidence leaves is spread evenly over the other classes, which is exact for two."""
        supplied, nodes = self.supplied, np.flatnonzero(self.supplied.codes != UNKNOWN)
        codes = recode(supplied.codes, supplied.classes, network.classes)
        choices = max(len(supplied.classes), 2)  # the network's own list may depend on which nodes are labelled
        confidence = np.full(len(nodes), _UNSTATED)
        if supplied.confidence is not None:
            confidence = np.nan_to_num(supplied.confidence[nodes], nan=1 / choices)
        probabilities = np.zeros((len(network), len(network.classes)), dtype=np.float32)
        probabilities[nodes] = ((1 - confidence) / (choices - 1))[:, None]
        probabilities[nodes, codes[nodes]] = confidence
        return Predicted(
            Prediction(
                codes=codes,
                probabilities=probabilities,
                reached=codes != UNKNOWN,
                converged=True,
                stated="classes" if supplied.confidence is None else "confidence",
            )
        )


def other_tool(supplied: Supplied, settings: Predicting) -> OtherTool:
    """The source of these predictions, unless the settings ask for what they cannot give."""
    for each, _ in options_of(settings):
        value = getattr(settings, each.name)
        if value is each.default or (isinstance(value, str | int | float) and value == each.default):
            continue
        if each.name in _FOR_CLASSIFIERS:
            raise InputError(
                f"{flag_of(each)} is for a classifier of graphval's. With --predictions nothing is fitted and no "
                "prediction is altered. Leave one of the two out."
            )
        if each.name == "sets":
            raise InputError("--sets needs a probability for every class, and --predictions has none. Leave it out.")
        if each.name in _NEED_CONFIDENCE and supplied.confidence is None:
            raise InputError(
                f"{flag_of(each)} goes by how sure each prediction is. Name that property with --confidence."
            )
    return OtherTool(supplied)


def unpredicted(network: Network, supplied: Supplied) -> list[Notice]:
    """A note on the unlabelled nodes that the tool passed over."""
    if not (count := int((network.working & (supplied.codes == UNKNOWN)).sum())):
        return []
    return [Notice("no_prediction", f"{count:,} unlabelled nodes have no `{supplied.name}`. They count as wrong.")]
