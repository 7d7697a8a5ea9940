"""`next_to_label`: the unlabelled nodes whose classes would help most."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphval.base.arrays import Floats, Ints
from graphval.base.errors import InputError
from graphval.base.options import with_options
from graphval.base.progress import stage
from graphval.base.randomness import stream
from graphval.classifiers.protocol import fit_on_all
from graphval.classifiers.registry import resolve
from graphval.network.classes import values_of
from graphval.network.snapshot import Network
from graphval.predict.choosing.alike import typical
from graphval.predict.choosing.coverage import cover
from graphval.predict.choosing.settings import Choosing

_LEAST_DOUBT = 1e-4  # so that where the model is sure of everything, the batch still spreads out


def next_to_label_with(network: Network, settings: Choosing) -> "pd.DataFrame":
    """The `size` unlabelled nodes to label next, the most useful first: uncertain, central and spread out.

    Their labels are chosen, and no random sample: `validate` needs `labels="chosen"`, and an audit for a guarantee.
    """
    network = replace(network, lists=None)  # of a node's several classes, any one will do
    working, view = network.working, network.view()
    if not working.any():
        raise InputError(
            f"There is nothing to label: all {network.design.scope.sum():,} nodes in scope have a class. If a value "
            "such as `unknown` stands for no class, name it with --unknown."
        )
    classifier = resolve(settings.classifier)
    doubt, guesses = np.ones(len(network)), {}
    if len(np.unique(network.codes[network.known])) > 1:
        _, prediction = fit_on_all(classifier, view, view, network.classes, settings.seed)
        second, first = np.partition(prediction.probabilities, -2, axis=1)[:, -2:].T
        doubt = np.where(prediction.reached, np.maximum(1 - first + second, _LEAST_DOUBT), 1)
        confidence = prediction.confidence.astype(np.float64).round(6)
        guesses = {"predicted": values_of(prediction.codes, network.classes), "confidence": confidence}
    with stage("Choosing"):
        picks = _picks(network, doubt * working, min(settings.size, int(working.sum())), stream(settings.seed, "next"))
    columns = {name: values[picks] for name, values in (guesses | {"links": network.links.degrees}).items()}
    return pd.DataFrame(columns, index=pd.Index(network.keys[picks], name="key")).infer_objects()


next_to_label = with_options(Choosing, next_to_label_with)


def _picks(network: Network, doubt: Floats, size: int, rng: np.random.Generator) -> Ints:
    """Nodes that have only features get their share of the batch, by their share of the doubt."""
    alone = network.working & (network.links.degrees == 0) & bool(network.attributes)
    others = network.working & ~alone
    share = int(np.clip(round(size * doubt[alone].sum() / doubt.sum()), size - others.sum(), alone.sum()))
    parts = [
        cover(network.links.matrix, doubt, network.known, others, size - share, rng),
        typical(network.view(), np.flatnonzero(alone), doubt, share, rng),
    ]
    places = np.concatenate([(np.arange(len(part)) + 0.5) / len(part) for part in parts])
    return np.concatenate(parts)[np.argsort(places, kind="stable")]
