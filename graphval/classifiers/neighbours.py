"""Neighbour-class aggregates: all that a learner knows of its neighbours' classes.

`Neighbours` is the seam for classifying inside a database. A `Learner` with `hops=1`, `neighbour_means=False` and
the inference none, ica or gibbs reads links through nothing else: pass an implementation as `neighbours=` to
`Learner.fit` and to its model's `infer`, with a view that has the nodes and no links.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from graphval.base.arrays import Floats, Ints, Sparse
from graphval.classifiers.counting import add_up, one_hop, tell, two_hops
from graphval.network.links import Links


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
        beliefs = as_beliefs(codes, classes)
        shape = (self.links.size, len(channels) * hops, classes)
        counts, sums = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        for column, channel in enumerate(channels if hops else ()):
            matrix = self._matrix(channel)
            if codes.ndim == 1 and channel.direction == "undirected":  # reads only the links of nodes with a class
                tell(matrix.indptr, matrix.indices, matrix.data, codes, counts[:, column], sums[:, column])
            else:
                add_up(matrix, beliefs, one_hop, counts[:, column], sums[:, column])
        if hops == 2:
            onward = self._matrix(channels[0])
            near = np.column_stack([counts[:, 0], np.diff(onward.indptr).astype(np.float32)])
            back = (beliefs, onward.indptr, onward.indices, channels[0].direction == "undirected")
            for column, channel in enumerate(channels, len(channels)):
                add_up(self._matrix(channel), near, two_hops, counts[:, column], sums[:, column], *back)
        return Aggregates(counts, sums)

    def _matrix(self, channel: Channel) -> Sparse:
        if channel not in self._matrices:
            self._matrices[channel] = self.links.only(*channel).matrix
        return self._matrices[channel]


def as_beliefs(codes: Ints | Floats, classes: int) -> Floats:
    """A row per node. Rounded so that sums are exact, and taking a node's own class out again leaves no trace of it."""
    if codes.ndim == 1:
        return np.eye(classes + 1, classes, dtype=np.float32).take(np.asarray(codes, dtype=np.intp), axis=0)
    return np.asarray(np.rint(codes * 1024, dtype=np.float32) / np.float32(1024))
