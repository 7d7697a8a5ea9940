"""Which labelled nodes to hold out. Proof: docs/appendix/guarantees.md#the-holdout.

The draw reads the labelled nodes alone, so unlabelled ones can come and go without giving a bound a new try.
"""

import zlib

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.randomness import stream
from graphval.bounds.sizing import LARGEST_SHARE, size_from_curve, small_size
from graphval.bounds.splits import split_stream
from graphval.bounds.strata import Pooling, Sample, draw_from_strata, lowest_of_strata
from graphval.network.snapshot import Network

_LOWEST_BAND, _HIGHEST_BAND = -5, 20  # powers of two of the odds of being unlabelled


def draw_holdout(network: Network, seed: int, size: int | None = None) -> Sample:
    """About `size` labelled nodes, chosen by the sampling design. By default the learning curve sets the size."""
    labelled, design = network.labelled, network.design
    strata: Ints
    lots = np.ones(len(network))
    lots[labelled] = split_stream(network, seed, "holdout").random(labelled.sum())
    if design.working_probability is not None:
        with np.errstate(divide="ignore"):
            odds = design.working_probability / (1 - design.working_probability)
            strata = np.floor(np.log2(odds)).clip(_LOWEST_BAND, _HIGHEST_BAND).astype(np.int32) - _LOWEST_BAND
    else:
        strata = np.zeros(len(network), dtype=np.int32) if design.cohorts is None else design.cohorts
    counts = np.bincount(strata[labelled], minlength=strata.max() + 1)

    def hidden(size: int) -> Mask:
        """A smaller size hides a uniform part of what a larger one hides."""
        if not size:
            return np.zeros_like(labelled)
        if design.working_probability is None:
            return lowest_of_strata(strata, labelled, _cohort_sizes(counts, size), lots)
        return labelled & (lots < _kappas(counts, size)[strata] * np.where(labelled, odds, 0))

    if size is None:
        # The curve is measured with the largest holdout hidden, so it tells nothing of what stays hidden.
        largest = round(LARGEST_SHARE * counts.sum())
        size = size_from_curve(network, network.known & ~hidden(largest), largest)
    drawn = hidden(size)
    if design.cohorts is not None:
        drawn &= np.isin(strata, strata[network.working])  # a cohort with nothing to predict only trains
    return _sample(network, strata, drawn, "weighted")


def _cohort_sizes(labelled: Ints, size: int) -> Ints:
    """In proportion to their labels. A cohort with few may have much to predict, so it gives up to half of them."""
    equal_share = -(-size // np.count_nonzero(labelled))
    sizes: Ints = np.maximum(size * labelled // labelled.sum(), np.minimum(equal_share, labelled // 2))
    return sizes


def _kappas(labelled: Ints, size: int) -> Floats:
    """Each band's kappa, from the bands' counts of labels. A labelled node is held out with chance kappa * odds.

    Of a band's hidden nodes, each is then a held-out one with the same chance, kappa / (1 + kappa).
    """
    highest_odds = 2.0 ** (np.arange(len(labelled)) + _LOWEST_BAND + 1)
    usual_odds = highest_odds / np.sqrt(2)
    wanted = size / (labelled @ usual_odds)  # the divisor estimates the working nodes
    most_of_a_band = max(0.5, size / labelled.sum())
    kappas: Floats = np.minimum(wanted, np.minimum(most_of_a_band / usual_odds, 1 / highest_odds))
    kappas[_HIGHEST_BAND - _LOWEST_BAND :] = 0  # its odds have no ceiling
    return kappas


def _sample(network: Network, strata: Ints, drawn: Mask, pool: Pooling) -> Sample:
    if not (network.known & ~drawn).any():
        drawn[:] = False  # nothing would be left to learn from; an empty holdout gives the bound that cannot fail
    return Sample(strata=strata, drawn=drawn, rest=network.working, pool=pool)


def draw_format_1(network: Network, seed: int) -> Sample:
    """The draw that replays a run saved in format 1. It is as valid, but any new node changes it."""
    labelled, working, design = network.labelled, network.working, network.design
    rng = stream(seed, "holdout", zlib.crc32(np.packbits(labelled).tobytes()))
    wanted, w = small_size(int(labelled.sum())), int(working.sum())
    if (q := design.working_probability) is None:
        strata = np.zeros(len(network), dtype=np.int32) if design.cohorts is None else design.cohorts
        t_each, w_each = (np.bincount(strata[nodes], minlength=strata.max() + 1) for nodes in (labelled, working))
        sizes = np.minimum(-(-wanted * w_each // w), t_each // 2)
        return _sample(network, strata, draw_from_strata(strata, labelled, sizes, rng), True)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        limits = np.minimum((1 - q) / q / 2, wanted / w)
        bands = np.where(limits > 0, np.minimum(np.log2(wanted / w / limits), 16), 17).astype(np.int32)
        kappas = np.full(18, wanted / w)
        np.minimum.at(kappas, bands, limits)
        chances = np.where(q < 1, kappas[bands] * q / (1 - q), 0.0)
    return _sample(network, bands, labelled & (rng.random(len(network)) < chances), True)
