"""Relational features: what a learner sees of a node, its neighbours' classes and their attributes."""

from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask, Sparse
from graphval.base.memory import require_memory
from graphval.classifiers.encoding import Encoding, Table
from graphval.classifiers.neighbours import Aggregates, Channel, LinkedNeighbours, Neighbours, as_beliefs
from graphval.classifiers.surroundings import Digest, counts_by_kind, extremes
from graphval.network.snapshot import View

# Columns for one type or direction repeat the totals with less data. Scaled down, they cost a linear model more.
_DETAIL = 0.5


@dataclass(frozen=True, kw_only=True)
class FeatureSettings:
    hops: int = 2  # how far neighbours' classes are counted: 0, 1 or 2
    degree: bool = True  # without it, counts and sums go too, and only shares and means remain
    by_type: bool = True
    by_direction: bool = True  # whether undirected links are also counted by their stored direction
    neighbour_means: bool = True
    extremes: bool = False  # with the means, also minima, maxima and means over two hops, all of a `Digest`
    by_kind: bool = False  # with `extremes` and two hops, classes are also counted by the kind of the node between

    def channels(self, neighbours: Neighbours) -> tuple[Channel, ...]:
        """All links together, and then their parts."""
        whole = Channel(None, neighbours.direction)
        types = neighbours.relationships if self.by_type and len(neighbours.relationships) > 1 else [None]
        sides = ("out", "in") if self.by_direction and whole.direction == "undirected" else (whole.direction,)
        return tuple(dict.fromkeys([whole, *(Channel(name, side) for name in types for side in sides)]))


OWN_ATTRIBUTES = FeatureSettings(hops=0, degree=False, neighbour_means=False)
FOR_BOOSTING = FeatureSettings(extremes=True, by_kind=True)


@dataclass(frozen=True, eq=False)
class Layout:
    """The columns that a model was fitted on, which it must find again in any other network."""

    settings: FeatureSettings
    channels: tuple[Channel, ...]
    encoding: Encoding
    classes: int
    digest: Digest | None
    usual_degree: float = 0.0  # the mean log degree of a node's neighbour, for those whose links a view lacks

    @staticmethod
    def fit(settings: FeatureSettings, view: View, neighbours: Neighbours) -> "Layout":
        encoding = Encoding.fit(view)
        digest = Digest.fit(encoding.encode(view)[0]) if settings.extremes else None
        usual = 0.0
        if digest is not None and settings.neighbour_means and (degrees := np.diff(view.links.matrix.indptr)).any():
            usual = float(np.average(np.log1p(degrees), weights=degrees))
        return Layout(settings, settings.channels(neighbours), encoding, len(view.classes), digest, usual)


class Features:
    """The features of one view's nodes, built a few rows at a time."""

    def __init__(self, layout: Layout, view: View, neighbours: Neighbours) -> None:
        settings = layout.settings
        self._layout, self._neighbours = layout, neighbours
        self._own, self._described = layout.encoding.encode(view)
        self._degrees = neighbours.degrees(layout.channels) if settings.degree else None
        self._links = view.links.matrix if settings.neighbour_means and self._own.width else None
        if self._links is not None:
            self._described = self._described | (self._links @ self._described > 0)
        self._around: Floats | None = None
        self._kinds: Mask | None = None
        if layout.digest is not None:
            own, shown, kinds = layout.digest.of(self._own)
            self._own = Table.beside(len(view), [own])
            if settings.neighbour_means:
                self._links, self._transposed = view.links.matrix, view.links.transposed
                degrees = [] if self._degrees is None else [np.log1p(self._degrees[:, :1])]
                if degrees and view._cut is not None:
                    degrees[0][view._cut] = np.maximum(degrees[0][view._cut], layout.usual_degree)
                self._around = np.hstack([shown, *degrees], dtype=np.float32)
                self._means = row_shares(self._links) @ self._around
                self._kinds = kinds if settings.by_kind and settings.hops == 2 else None

    def aggregate(self, beliefs: Ints | Floats) -> Aggregates:
        """The neighbour-class aggregates for `beliefs`: a class code per node, or a row of probabilities."""
        layout, hops = self._layout, self._layout.settings.hops
        kinds = 0 if self._kinds is None else self._kinds.shape[1]
        require_memory(
            8.0 * len(beliefs) * (len(layout.channels) * hops + kinds) * layout.classes,
            f"Counting {layout.classes:,} classes around {len(beliefs):,} nodes",
            "Set the parameters hops=1, by_direction=false or by_type=false, or use --classifier wvrn.",
        )
        if isinstance(self._neighbours, LinkedNeighbours):
            found = self._neighbours.aggregate(layout.channels, beliefs, layout.classes, hops)
            if self._kinds is None:
                return found
            by_kind = counts_by_kind(self._transposed, self._kinds, as_beliefs(beliefs, layout.classes))
            return Aggregates(np.hstack([found.counts, by_kind]), found.sums)  # channels that have counts alone
        if hops != 1 or beliefs.ndim != 1 or self._links is not None:
            raise ValueError("Without the links in memory, a learner needs hops=1, hard classes and no means.")
        return self._neighbours.aggregate(layout.channels, beliefs.astype(np.int32), layout.classes)

    def reached(self, aggregates: Aggregates) -> Mask:
        """The nodes with an attribute or a class in sight."""
        reached: Mask = self._described | aggregates.counts.any(axis=(1, 2))
        return reached

    def table(self, nodes: Ints, *aggregates: Aggregates) -> Table:
        """The rows of `nodes`. Each of `aggregates` has a row for each of them."""
        own = self._own.of(nodes)
        dense, tokens = [own.dense], [own.tokens]
        if self._links is not None:
            means = row_shares(self._links[nodes])
            if self._around is None:
                dense.append(means @ self._own.dense)
                tokens.append(means @ self._own.tokens)
            else:
                dense += [self._means[nodes], means @ self._means, *extremes(means, self._around)]
        scales = np.array([1.0] + [_DETAIL] * (len(self._layout.channels) - 1), dtype=np.float32)
        if self._degrees is not None:
            dense.append(np.log1p(self._degrees[nodes], dtype=np.float32) * scales)
        scales = np.tile(scales, self._layout.settings.hops)[:, None]
        for part in aggregates:
            totals = part.sums.sum(axis=2, keepdims=True)
            columns = [part.sums / np.where(totals > 0, totals, 1)]
            if self._degrees is not None:
                columns += [np.log1p(part.counts[:, : len(scales)]) * _DETAIL, np.log1p(part.sums) * _DETAIL]
                dense += list(part.counts[:, len(scales) :].swapaxes(0, 1))
            dense += [(column * scales).reshape(len(nodes), scales.size * self._layout.classes) for column in columns]
        return Table.beside(len(nodes), dense, tokens if own.tokens.shape[1] else ())


def row_shares(matrix: Sparse) -> Sparse:
    """`matrix` in float32, with each row that has an entry summing to 1."""
    shares = matrix.data / np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    return type(matrix)((shares.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)
