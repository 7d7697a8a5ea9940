"""Checks of the claim that another tool never saw some labels, and that those are a uniform part of a random sample.

Proof: docs/appendix/guarantees.md#another-tools-predictions.
"""

from dataclasses import replace

import numpy as np
from scipy.special import bdtr

from graphval.base.arrays import Array, Ints, Mask
from graphval.bounds.assumption.check import NOTHING_VARIES, Check, check_assumption, judge
from graphval.bounds.assumption.scores import of_two
from graphval.bounds.assumption.statistics import percentiles
from graphval.bounds.holdout import Tested
from graphval.bounds.splits import groups_of, split_stream
from graphval.bounds.steady_sets import steady_sets
from graphval.network.classes import UNKNOWN, Classes, as_text
from graphval.network.snapshot import Network

_REDRAWS = 999
_ENOUGH_NODES = 4000, 20_000  # of the sample and of the others; past that, a random share of them is compared
_MOST_CLASSES = 16
_FEWEST_EXPECTED = 3  # a rarer trait gives some redrawn sample a huge score by chance, which would hide real bias
_MODESTY = 5  # a tool may expect this many times the errors that it makes, and still be believed
_SUSPICION = 0.001


def check_unseen(tested: Tested, seen: Mask) -> Check:
    """Three permutation tests that share one level: a half for the first, and a quarter for each of the others.

    The unseen labelled nodes must be like the unlabelled ones in their links, features and keys; like them in what
    the tool predicted; and like the seen ones in their classes.
    """
    network = tested.network
    remaining = replace(network.design, scope=network.design.scope & ~(seen & network.known))
    placed = check_assumption(replace(network, design=remaining), tested.seed)
    return of_two(placed, of_two(_check_predictions(tested), _check_classes(network, seen, tested.seed)))


def expected_errors_if_too_few(tested: Tested) -> int | None:
    """The errors that the tool's confidence expects in the sample, if it has far too few even for a modest tool."""
    sample, prediction = tested.sample, tested.prediction
    if prediction.stated == "classes" or not (size := int(sample.drawn.sum())):
        return None
    rate = 1 - float(prediction.confidence[sample.drawn].mean(dtype=np.float64))
    return round(rate * size) if bdtr(tested.wrong.sum(), size, rate / _MODESTY) < _SUSPICION else None


def _check_predictions(tested: Tested) -> Check:
    """A tool is surer of the labels that it was trained on, and often predicts nothing for them."""
    network, sample, prediction = tested.network, tested.sample, tested.prediction
    traits = {"the percentage of unseen labelled nodes with no prediction": (prediction.codes == UNKNOWN) * 100}
    traits |= _shares("predicted as", prediction.codes, sample.drawn | sample.rest, network.classes)
    if prediction.stated != "classes":
        traits["the unseen labelled nodes' mean percentile of confidence"] = percentiles(prediction.confidence)
    rng = split_stream(network, tested.seed, "unseen predictions")
    return _compare(network, traits, sample.strata, sample.drawn, sample.rest, rng)


def _check_classes(network: Network, seen: Mask, seed: int) -> Check:
    labelled, rng = network.labelled, split_stream(network, seed, "unseen classes")
    traits = _shares("of the class", network.codes, labelled, network.classes)
    groups = groups_of(network.design, np.arange(len(network)))
    return _compare(network, traits, groups, labelled & ~seen, labelled & seen, rng)


def _shares(what: str, codes: Ints, among: Mask, classes: Classes) -> dict[str, Array]:
    """A trait for each of the commonest classes."""
    counts = np.bincount(codes[among & (codes != UNKNOWN)], minlength=len(classes))
    return {
        f"the percentage of unseen labelled nodes {what} `{as_text(classes[code])}`": (codes == code) * np.uint8(100)
        for code in np.argsort(-counts, kind="stable")[:_MOST_CLASSES]
    }


def _compare(
    network: Network, traits: dict[str, Array], groups: Ints, real: Mask, others: Mask, rng: np.random.Generator
) -> Check:
    """Whether the `real` nodes' mean traits are those of a uniform subset of each group's real and other nodes."""
    if not (real.any() and others.any()):
        return NOTHING_VARIES
    sides = [
        rng.permutation(np.flatnonzero(side))[:enough]
        for side, enough in zip((real, others), _ENOUGH_NODES, strict=True)
    ]
    nodes = np.sort(np.concatenate(sides))
    redrawn = steady_sets(groups[nodes], real[nodes], network._key_hashes[nodes], _REDRAWS, rng)
    subsets, smaller_share = np.vstack([np.flatnonzero(real[nodes]), redrawn]), min(map(len, sides)) / len(nodes)
    return judge(
        {
            name: values[nodes][subsets].mean(axis=1)
            for name, values in traits.items()
            if (len(nodes) - np.bincount(values[nodes]).max()) * smaller_share >= _FEWEST_EXPECTED
        }
    )
