"""`doubts`: hide each part of the labels in turn, and list those that the model would have given another class."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphval.base.arrays import Ints
from graphval.base.errors import InputError
from graphval.base.notices import Notice
from graphval.base.progress import log, stage
from graphval.classifiers.folds import deal
from graphval.classifiers.protocol import Classifier
from graphval.classifiers.registry import resolve
from graphval.network.classes import UNKNOWN, values_of
from graphval.network.snapshot import Network
from graphval.predict.doubting.reasons import reasons_for_doubt
from graphval.predict.doubting.settings import Doubting
from graphval.predict.explaining.fitted import Fitted

MOST_FOLDS = 100

VOIDS_A_HOLDOUT = Notice(
    "doubts_void_holdout",
    "Correcting only these labels voids a holdout: it mends the labels that the model disagrees with and leaves the "
    "wrong ones that it agrees with, so the held-out labels show too few errors. Afterwards, validate the labels as "
    "chosen and take the guarantee from an audit; or have every label checked again, doubted or not.",
)


def doubts(network: Network, classifier: object = "auto", *, folds: int = 10, seed: int = 0) -> "pd.DataFrame":
    """The stored labels that are probably wrong, the most doubtful first.

    Each label is judged by a model that neither trained on it nor saw it. Correcting only the labels on this list
    voids a holdout: afterwards, use `labels="chosen"` and an audit.

    Args:
        network: It needs labels of at least two classes, and may be fully labelled.
        classifier: The one that judges: a short name, an import path or an estimator, as for `classify`.
        folds: The labels are hidden in this many parts, and each part costs one fit.
        seed: The same data and seed give the same result.

    Returns:
        A row for each label that its model finds less likely than another class, indexed by key: `label`, the
        `likelier` class, `label_probability`, `likelier_probability`, `doubt` (one less the first) and
        `reasons`.

    Example:
        >>> gv.doubts(network).head(20)
    """
    found = rank_doubts(network, Doubting(classifier, folds, seed))
    log.warning("Warning: %s", VOIDS_A_HOLDOUT)
    return found


def rank_doubts(network: Network, settings: Doubting) -> "pd.DataFrame":
    _require_labels_to_judge(network, settings.folds)
    if network.lists is not None:  # a node with several classes has no one label to doubt
        network = replace(network._with_codes(np.where(network.lists.has_several, UNKNOWN, network.codes)), lists=None)
    classifier, labelled = resolve(settings.classifier), np.flatnonzero(network.labelled)
    folds = min(settings.folds, len(labelled))
    fold_of, parts = deal(folds, network.view(), labelled, settings.seed), []
    with stage("Judging the labels", folds) as advance:
        for fold in range(folds):
            parts.append(_doubted_among(labelled[fold_of == fold], network, classifier, settings.seed))
            advance(1)
    found = pd.concat(parts).sort_index().sort_values("doubt", ascending=False, kind="stable")
    return found.set_axis(pd.Index(network.keys[found.index], name="key")).infer_objects()


def _doubted_among(hidden: Ints, network: Network, classifier: Classifier, seed: int) -> "pd.DataFrame":
    """The rows for one fold, indexed by position. A label that no evidence reaches is not doubted."""
    shown = network.known
    shown[hidden] = False
    fitted = Fitted(classifier, network.view(shown), seed, None)
    prediction = fitted.prediction(network.classes)
    of_label = prediction.probabilities[hidden, network.codes[hidden]].astype(np.float64).round(6)
    of_likelier = prediction.confidence[hidden].astype(np.float64).round(6)
    doubted = prediction.reached[hidden] & (of_likelier > of_label)
    nodes = hidden[doubted]
    columns = {
        "label": values_of(network.codes[nodes], network.classes),
        "likelier": values_of(prediction.codes[nodes], network.classes),
        "doubt": (1 - of_label)[doubted].round(6),
        "label_probability": of_label[doubted],
        "likelier_probability": of_likelier[doubted],
        "reasons": np.array(reasons_for_doubt(network, fitted, nodes), dtype=object),
    }
    return pd.DataFrame(columns, index=nodes)


def _require_labels_to_judge(network: Network, folds: int) -> None:
    if not isinstance(network, Network):
        raise InputError(f"Give a graphval.Network, not {type(network).__name__}. See Network.from_frames.")
    if folds > MOST_FOLDS:
        raise InputError(f"--folds is {folds:,}, and the limit is {MOST_FOLDS}. Give fewer.")
    counts = np.bincount(network.codes[network.known], minlength=len(network.classes))
    if np.count_nonzero(counts > 1) < 2 or network.labelled.sum() < 2:
        raise InputError(
            "A label is judged by the other labels, so `doubts` needs two classes with at least two labelled nodes "
            f"each. There are {network.labelled.sum():,} labelled nodes in scope, and {np.count_nonzero(counts > 1)} "
            "such classes. Check --target, --unknown and --scope."
        )
