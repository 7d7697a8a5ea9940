"""Neighbour-class aggregates: all that a learner knows of its neighbours' classes.

`Neighbours` is the seam for classifying inside a database. A `Learner` with `hops=1`, `neighbour_means=False` and
the inference none, ica or gibbs reads links through nothing else: pass an implementation as `neighbours=` to
`Learner.fit` and to its model's `infer`, with a view that has the nodes and no links.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from graphval.arrays import Floats, Ints, Sparse
from graphval.compiled import in_threads, kernel
from graphval.links import Links

_LINKS_PER_BLOCK = 500_000


class Channel(NamedTuple):
    """Some of a node's links. Those to one neighbour count as one, with their weights' sum (`count_once`: largest).

    Self-loops and links of weight 0 are in no channel.
    """

    relationship: str | None  # None: every type
    direction: str  # "out": the links that start at the node; "in"; or "undirected"


@dataclass(frozen=True, eq=False)
class Aggregates:
    """Two float32 arrays indexed by [node, channel, class]. Weights are added in float64 and rounded once."""

    counts: Floats  # distinct neighbours of that class
    sums: Floats  # the weight of the links to them

    def of(self, nodes: Ints) -> "Aggregates":
        return Aggregates(self.counts[nodes], self.sums[nodes])


class Neighbours(Protocol):
    """The links of a view's nodes, in the view's order. A relationship type that is absent gives zeros."""

    @property
    def relationships(self) -> Sequence[str]:
        """The types that have a link other than a self-loop, in name order."""

    @property
    def direction(self) -> str:
        """The task's direction."""

    def degrees(self, channels: Sequence[Channel]) -> Ints:
        """[node, channel]: distinct neighbours, with a class or not. Called once by `fit` and once by `infer`."""

    def aggregate(self, channels: Sequence[Channel], codes: Ints, classes: int) -> Aggregates:
        """The aggregates if node i had the class `codes[i]`, or none at -1. Stored classes play no part.

        ICA calls it 1 + 2 * `folds` times in `fit`; in `infer`, once and then once a sweep.
        """


class LinkedNeighbours:
    """`Neighbours` for links in memory. It also takes class probabilities in place of codes, and goes two hops."""

    def __init__(self, links: Links) -> None:
        self.links = links
        self.relationships = tuple(links.by_type)
        self.direction = links.direction
        self._matrices: dict[Channel, Sparse] = {Channel(None, links.direction): links.matrix}

    def degrees(self, channels: Sequence[Channel]) -> Ints:
        return np.column_stack([np.diff(self._matrix(channel).indptr) for channel in channels])

    def aggregate(self, channels: Sequence[Channel], codes: Ints | Floats, classes: int, hops: int = 1) -> Aggregates:
        """With two hops, the channels come twice. The second hop follows `channels[0]`, and never returns."""
        if codes.ndim == 1:
            beliefs = (codes[:, None] == np.arange(classes)).astype(np.float32)
        else:  # rounded so that sums are exact, and taking a node's own class out again leaves no trace of it
            beliefs = np.rint(codes * 1024, dtype=np.float32) / np.float32(1024)
        shape = (self.links.size, len(channels) * hops, classes)
        counts, sums = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        onward = self._matrix(channels[0])
        second = (onward.indptr, onward.indices, channels[0].direction == "undirected")
        for column, channel in enumerate(list(channels) * hops):
            matrix = self._matrix(channel)
            shared = (matrix.indptr, matrix.indices, matrix.data, beliefs, counts, sums, column)
            if column < len(channels):
                work = partial(_one_hop, *shared)
            else:
                work = partial(_two_hops, *shared, np.ascontiguousarray(counts[:, 0]), *second)
            in_threads(work, np.array_split(np.arange(shape[0]), 1 + matrix.nnz // _LINKS_PER_BLOCK))
        return Aggregates(counts, sums)

    def _matrix(self, channel: Channel) -> Sparse:
        if channel not in self._matrices:
            kept = {name: links for name, links in self.links.by_type.items() if channel.relationship in (name, None)}
            self._matrices[channel] = replace(self.links, by_type=kept, direction=channel.direction).matrix
        return self._matrices[channel]


@kernel
def position(starts: Ints, neighbours: Ints, row: int, node: int) -> int:
    """Where `node` is among the neighbours of `row`, or -1."""
    at = starts[row] + np.searchsorted(neighbours[starts[row] : starts[row + 1]], node)
    return int(at) if at < starts[row + 1] and neighbours[at] == node else -1


@kernel
def _one_hop(
    starts: Ints,
    neighbours: Ints,
    weights: Floats,
    beliefs: Floats,
    counts: Floats,
    sums: Floats,
    column: int,
    nodes: Ints,
) -> None:
    totals = np.empty((2, beliefs.shape[1]))
    for node in nodes:
        totals[:] = 0.0
        for at in range(starts[node], starts[node + 1]):
            for c in range(beliefs.shape[1]):
                totals[0, c] += beliefs[neighbours[at], c]
                totals[1, c] += beliefs[neighbours[at], c] * weights[at]
        for c in range(beliefs.shape[1]):
            counts[node, column, c], sums[node, column, c] = totals[0, c], totals[1, c]


@kernel
def _two_hops(
    starts: Ints,
    neighbours: Ints,
    weights: Floats,
    beliefs: Floats,
    counts: Floats,
    sums: Floats,
    column: int,
    near: Floats,
    onward_starts: Ints,
    onward_neighbours: Ints,
    mutual: bool,
    nodes: Ints,
) -> None:
    """Count paths of two links. In the sums, a first link's weight is spread over the paths that continue it."""
    totals = np.empty((2, beliefs.shape[1]))
    for node in nodes:
        totals[:] = 0.0
        for at in range(starts[node], starts[node + 1]):
            middle = neighbours[at]
            returns = int(mutual or position(onward_starts, onward_neighbours, middle, node) >= 0)
            spread = weights[at] / max(onward_starts[middle + 1] - onward_starts[middle] - returns, 1)
            for c in range(beliefs.shape[1]):
                others = near[middle, c] - returns * beliefs[node, c]
                totals[0, c] += others
                totals[1, c] += others * spread
        for c in range(beliefs.shape[1]):
            counts[node, column, c], sums[node, column, c] = totals[0, c], totals[1, c]
