"""Holding predictions still. Each change costs answers and widens the bound, so one for no reason is not made."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.bounds.losses import Flagging
from graphval.classifiers.protocol import Prediction
from graphval.network.classes import Class
from graphval.network.snapshot import Network

_TINY = 1e-12


class Before(NamedTuple):
    """What an audit knows was delivered, for each node of tonight's network."""

    codes: Ints  # -1 for none
    flags: Mask | None
    positive: Class | None  # the class that the flags are for


def held_still(
    before: Before,
    network: Network,
    prediction: Prediction,
    flagging: Flagging | None,
    flags: Mask | None,
    margin: float,
) -> tuple[Prediction, Mask | None]:
    prediction = steady_classes(prediction, before.codes, margin)
    if flagging is None or flags is None:
        return prediction, flags
    if flagging.top is None:
        return prediction, network.working & (prediction.codes == flagging.code)
    if before.flags is None or network.classes[flagging.code] != before.positive:
        return prediction, flags
    return prediction, steady_top(prediction.probabilities[:, flagging.code], flags, before.flags, margin)


def steady_classes(prediction: Prediction, before: Ints, margin: float) -> Prediction:
    """Keep the class `before` (-1 for none) unless (new - old) / (new + old), in probability, reaches `margin`.

    A threshold favours a class beyond its probability. That favour is read off the predictions, and counted in.
    """
    codes, scores = prediction.codes, prediction.probabilities
    favour = np.ones(scores.shape[1])
    np.maximum.at(favour, codes, scores.max(axis=1).astype(np.float64) / np.maximum(prediction.confidence, _TINY))
    nodes = np.flatnonzero((before >= 0) & (before != codes))
    new, old = (scores[nodes, side[nodes]] * favour[side[nodes]] for side in (codes, before))
    kept = nodes[new - old < margin * (new + old)]
    codes = codes.copy()
    codes[kept] = before[kept]
    return replace(prediction, codes=codes)


def steady_top(probability: Floats, flags: Mask, before: Mask, margin: float) -> Mask:
    """As many flags as `flags` has. A node takes one from a node flagged `before` only by the same margin."""
    nodes = np.flatnonzero(flags | before)
    claims = (probability[nodes].astype(np.float64) + _TINY) * np.where(before[nodes], 1 + margin, 1 - margin)
    steady = np.zeros_like(flags)
    steady[nodes[np.argsort(-claims, kind="stable")[: flags.sum()]]] = True
    return steady
