"""The protocols that hide classes at random within one network (Gallagher and Eliassi-Rad)."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from graphval.base.arrays import Floats, Mask
from graphval.base.errors import InputError
from graphval.base.randomness import stream
from graphval.evaluation.trial import Plan, Trial, evidence
from graphval.network.snapshot import Network

LEAKY = ("unlabel-test-all", "unlabel-test-heldout")
PROTOCOLS = ("k-fold", "random", "overlapping", "balanced", "fixed-train", *LEAKY)

_FIXED_TRAINING = 0.1
_LEAKY_TRAINING = 0.9


def plans(protocol: str, shares: Sequence[float], folds: int, seed: int) -> list[Plan]:
    if protocol == "k-fold":
        shares = [(folds - 1) / folds]
    for share in shares:
        _check(protocol, share, folds)
    return [partial(_trial, protocol, share, number, folds, seed) for share in shares for number in range(folds)]


class Rotation:
    """The labelled nodes in random order round a circle of folds, read from the start of fold `number`."""

    def __init__(self, network: Network, number: int, folds: int, seed: int) -> None:
        order = stream(seed, "folds").permutation(np.flatnonzero(network.labelled))
        self._folds = folds
        self._place: Floats = np.full(len(network), np.nan)  # in folds; NaN fails every comparison
        for fold, members in enumerate(np.array_split(order, folds)):
            self._place[members] = (fold - number) % folds + (np.arange(len(members)) + 0.5) / len(members)

    def first(self, share: float) -> Mask:
        return self._place < round(share * self._folds, 9)

    def folds_after(self, share: float) -> Mask:
        """The whole folds that `first(share)` leaves. Over a full turn, every node is in them equally often."""
        return self._place >= math.ceil(round(share * self._folds, 9))

    def last_fold(self) -> Mask:
        return self._place >= self._folds - 1


def draw(pool: Mask, count: int, rng: np.random.Generator) -> Mask:
    """`count` nodes of `pool`, at random."""
    drawn = np.zeros(len(pool), dtype=bool)
    drawn[rng.permutation(np.flatnonzero(pool))[:count]] = True
    return drawn


def require_a_fold_to_test(share: float, folds: int, option: str = "--trials") -> None:
    if math.ceil(round(share * folds, 9)) >= folds:
        raise InputError(
            f"A share of {share:g} leaves less than one of {folds} folds to test. Give a share up to "
            f"{(folds - 1) / folds:.3g}, or {option} {math.ceil(round(1 / (1 - share), 9))} or more."
        )


def _trial(protocol: str, share: float, number: int, folds: int, seed: int, network: Network) -> Trial:
    labelled, rotation = network.labelled, Rotation(network, number, folds, seed)
    if protocol in ("random", "overlapping"):
        count, rng = round(share * labelled.sum()), stream(seed, protocol, number, repr(share))
        if protocol == "random":
            shown = draw(labelled, count, rng)
        else:
            shown = draw(labelled & ~rotation.last_fold(), count, rng)
        test = labelled & ~shown
    else:
        shown, test = rotation.first(share), rotation.folds_after(share)
    train = fitting = shown
    if protocol == "fixed-train":
        train = rotation.first(_FIXED_TRAINING)
    elif protocol in LEAKY:
        train = fitting = rotation.first(_LEAKY_TRAINING)
        test = labelled & ~(shown if protocol == "unlabel-test-all" else train)
    always = evidence(network)
    return Trial(
        protocol=protocol,
        share=share,
        number=number,
        train=train | always,
        seen_in_fitting=fitting | always,
        seen_in_inference=shown | always,
        test=test,
    )


def _check(protocol: str, share: float, folds: int) -> None:
    if share == 0:
        raise InputError(f"A share of 0 leaves `{protocol}` nothing to learn from. Give shares above 0.")
    if protocol == "fixed-train" and share < _FIXED_TRAINING:
        raise InputError(f"`fixed-train` trains on a share of {_FIXED_TRAINING}, so it cannot show only {share:g}.")
    if protocol in LEAKY:
        if share > _LEAKY_TRAINING:
            raise InputError(f"`{protocol}` knows a share of {_LEAKY_TRAINING}, so it cannot show {share:g}.")
    elif protocol != "random":
        require_a_fold_to_test(share, folds)
