"""The labels that another tool never saw, as a random sample of its predictions.

Given the labels that it saw, its predictions are fixed, and the other labelled nodes are a uniform subset of the
nodes that remain. So they are a holdout, and nothing need be hidden.
Proof: docs/appendix/guarantees.md#another-tools-predictions.
"""

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.bounds.splits import split_stream
from graphval.bounds.strata import Sample
from graphval.network.snapshot import Network

_LOWEST_BAND, _HIGHEST_BAND = -5, 20  # powers of two of the odds of being unlabelled


def unseen_sample(network: Network, seen: Mask, seed: int) -> Sample:
    """All the labelled nodes that are not `seen` or, under unequal probabilities, as many as evens those out."""
    design, unseen = network.design, network.labelled & ~seen
    if design.working_probability is None:
        strata = np.zeros(len(network), dtype=np.int32) if design.cohorts is None else design.cohorts
        return Sample(strata=strata, drawn=unseen, rest=network.working)
    bands, chances = _evening_out(design.working_probability, design.scope)
    lots = np.ones(len(network))
    lots[network.labelled] = split_stream(network, seed, "unseen").random(network.labelled.sum())
    return Sample(strata=bands, drawn=unseen & (lots < chances), rest=network.working)


def _evening_out(working_probability: Floats, scope: Mask) -> tuple[Ints, Floats]:
    """Each node's band of like odds, and its chance of being used if it is labelled: its odds over the band's highest.

    Every node of a band is then as likely as any other to be used rather than unlabelled.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = working_probability / (1 - working_probability)
        bands = np.floor(np.log2(odds)).clip(_LOWEST_BAND, _HIGHEST_BAND).astype(np.int32) - _LOWEST_BAND
        highest = np.zeros(bands.max() + 1)
        np.maximum.at(highest, bands[scope], odds[scope])
        return bands, np.nan_to_num(odds / highest[bands], posinf=0)
