"""The parts of the working nodes, and the splits that each part's real split is ranked among.

Proof: docs/appendix/guarantees.md#the-worst-likely-assignment.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from graphval.base.arrays import Ints
from graphval.bounds.splits import Sampler, comparison_splits, groups_of, sampled_splits
from graphval.network.snapshot import Network


@dataclass(frozen=True, kw_only=True, eq=False)
class Ranking:
    """An assignment of classes to `part` is likely if `needed` comparison splits outrank the real one.

    A split outranks it by making at least its errors plus the split's handicap.
    """

    part: Ints
    working: Ints  # each comparison split's working nodes, a row each
    handicaps: Ints  # 1 where the split loses a tie with the real one, else 0
    needed: int

    def winning_ties(self) -> "Ranking":
        """The same, with every tie counted in favour of the assignment."""
        return replace(self, handicaps=np.zeros_like(self.handicaps))


def partition(network: Network, parts: int, rng: np.random.Generator) -> list[Ints]:
    """The working nodes dealt out at random, so that each part's share of each cohort follows from counts alone."""
    nodes = rng.permutation(np.flatnonzero(network.working))
    nodes = nodes[np.argsort(groups_of(network.design, nodes), kind="stable")]
    return [np.sort(nodes[at::parts]) for at in range(parts)]


def draw_ranking(
    network: Network,
    part: Ints,
    splits: int,
    delta: float,
    rng: np.random.Generator,
    without_replacement: bool = False,
    sampler: Sampler | None = None,
    format_1: bool = False,
) -> Ranking:
    """The comparison splits, and the tie-breaks that every assignment shares."""
    # Streams of their own do not depend on how many draws were made before.
    split_rng, tie_rng = (rng, rng) if format_1 else rng.spawn(2)
    if sampler is None:
        working = comparison_splits(network, part, splits - 1, split_rng, without_replacement, format_1)
    else:
        working = np.array(list(sampled_splits(network, sampler, splits - 1, split_rng)))
    tie_breaks, fraction = tie_rng.random(splits), tie_rng.random()
    loses_a_tie = tie_breaks[1:] < tie_breaks[0]
    # Under the true assignment the number of splits below the real one is uniform on 0..splits-1, so that number
    # plus `fraction` is uniform on [0, splits]. It is at most `likely_rank` with chance exactly 1 - delta.
    likely_rank = (1 - delta) * splits
    most_below = math.floor(likely_rank - fraction)
    fewest_above = len(working) - most_below
    return Ranking(part=part, working=working, handicaps=loses_a_tie.astype(np.int64), needed=fewest_above)
