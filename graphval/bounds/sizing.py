"""How many labels to hold out. Any size gives a valid bound: these aim at a low one."""

import numpy as np
from scipy.special import ndtri

from graphval.base.arrays import Mask
from graphval.network.snapshot import Network

LARGEST_SHARE = 0.4
_FEWEST = 300  # a smaller holdout's sampling error outweighs any saving that so few labels could show
_DEVIATIONS = 1.645  # those of a 95% bound, whatever delta is: another delta must not give another holdout
_ENOUGH_IF_CROWDED = 10_000
_LEAST_SLOPE = 0.03  # in standard deviations of one error; features have a curve too, which the vote cannot see


def small_size(labelled: int) -> int:
    """For predictions from all labels. It balances sampling error against the predictions that a holdout changes."""
    return min(int(1.5 * labelled ** (2 / 3) + 0.5), labelled // 2)


def size_from_curve(network: Network, shown: Mask, largest: int) -> int:
    """For the tested predictions. It balances sampling error against the accuracy that the hidden labels would add."""
    sizes = np.rint(largest / np.sqrt(2) ** np.arange(16))  # few, so that a few new links seldom change the choice
    labelled = int(network.labelled.sum())
    if len(sizes := sizes[sizes >= max(_FEWEST, small_size(labelled))]) < 2:
        return largest
    error_rate, slope = learning_curve(network, shown)
    deviation = np.sqrt(error_rate * (1 - error_rate))
    accuracy_lost = max(slope, _LEAST_SLOPE * deviation) * -np.log1p(-sizes / labelled)
    sampling_error = _DEVIATIONS * deviation / np.sqrt(sizes)
    return int(sizes[np.argmin(accuracy_lost + sampling_error)])


def learning_curve(network: Network, shown: Mask) -> tuple[float, float]:
    """The error rate of a vote among the `shown` nodes, and how far it falls as the log of their number rises by 1.

    A shown node has as many shown neighbours as an unlabelled one, so no fit and no unlabelled node is needed.
    """
    nodes = np.flatnonzero(shown)
    codes, sampled = network.codes[nodes], network.design.scope[nodes]
    if network.links.crowded:
        sampled &= np.arange(len(nodes)) % (1 + len(nodes) // _ENOUGH_IF_CROWDED) == 0
    links = network.links.rows(nodes[sampled])[:, nodes]
    ballots = np.equal.outer(codes, np.unique(codes))
    tie_breaks = ballots.mean(axis=0) * 1e-9

    def error_rate(voters: Mask) -> float:
        winners = (links @ (ballots & voters[:, None]) + tie_breaks).argmax(axis=1)
        return float(np.mean(winners != ballots[sampled].argmax(axis=1)))

    odd = np.cumsum(sampled) % 2 == 1
    with_all, with_half = error_rate(np.ones_like(odd)), (error_rate(odd | ~sampled) + error_rate(~odd | ~sampled)) / 2
    return with_all, (with_half - with_all) / np.log(2)


def labels_needed(error_rate: float, slack: float, delta: float, all_labels: bool = False) -> int:
    """Roughly how many labels bring the sampling error down to `slack`."""
    rate = min(max(error_rate, 0.2), 0.5)
    held_out = rate * (1 - rate) * (float(ndtri(min(delta, 0.25))) / slack) ** 2 + 1 / slack
    for_small_size = max(2 * held_out, (held_out / 1.5) ** 1.5)
    # The curve never takes the size below `_FEWEST` or the small size.
    needed = for_small_size if all_labels or held_out > _FEWEST else held_out / LARGEST_SHARE
    return int(np.ceil(needed / 10) * 10)
