"""A network's links: kept directed and by relationship type, with the matrices derived from them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
from scipy import sparse

from graphval.base.arrays import Floats, Ints, Mask, Sparse, frozen
from graphval.base.errors import InputError, require_choice

DIRECTIONS = ("undirected", "out", "in")
_LARGEST_WEIGHT = 1e30
_SMALLEST_WEIGHT = 1e-300  # other than 0. Smaller ones are raised to it, since dividing by them overflows

Ends = tuple[Ints, Ints, Floats | None]  # source positions, target positions, weights


@dataclass(frozen=True, kw_only=True, eq=False)
class Links:
    """Weighted links among `size` nodes. Every matrix is a read-only `scipy.sparse.csr_array` of float64."""

    size: int
    by_type: Mapping[str, Sparse]  # [source, target], types in name order
    direction: str = "undirected"  # "out": a node learns from those it points to; "in": the reverse
    count_once: bool = False  # a linked pair has its largest weight, not the sum
    self_loops: int = 0  # dropped
    count: int = 0  # relationships kept

    @classmethod
    def build(
        cls,
        size: int,
        ends: Mapping[str, Ends],
        *,
        direction: str = "undirected",
        count_once: bool = False,
        default_weight: float | None = None,
    ) -> "Links":
        """Links from each type's ends, in any order."""
        require_choice("--direction", direction, DIRECTIONS)
        by_type, loops, count = {}, 0, 0
        for name in sorted(ends):
            source, target, weights = ends[name]
            proper = source != target
            if not proper.all():
                source, target = source[proper], target[proper]
                weights = None if weights is None else weights[proper]
            loops, count = loops + len(proper) - len(source), count + len(source)
            if len(source):
                weights = None if weights is None else _checked(weights, default_weight)
                by_type[name] = _read_only(_matrix(size, source, target, weights, count_once))
        return cls(
            size=size,
            by_type=by_type,
            direction=direction,
            count_once=count_once,
            self_loops=loops,
            count=count,
        )

    @cached_property
    def directed(self) -> Sparse:
        """[source, target], over all types."""
        empty = sparse.csr_array((self.size, self.size))
        return _read_only(reduce(self._merge, self.by_type.values()) if self.by_type else empty)

    @cached_property
    def symmetric(self) -> Sparse:
        """All links, with direction ignored."""
        return _read_only(self._merge(self.directed, self.directed.T.tocsr()))

    @cached_property
    def matrix(self) -> Sparse:
        """Row i holds the neighbours that node i learns from, following `direction`."""
        return self._oriented(self.direction)

    @cached_property
    def transposed(self) -> Sparse:
        """Row i holds the nodes that learn from node i."""
        return self._oriented({"out": "in", "in": "out"}.get(self.direction, self.direction))

    @cached_property
    def degrees(self) -> Ints:
        """Each node's number of distinct neighbours, in either direction."""
        degrees: Ints = np.diff(self.symmetric.indptr)
        return frozen(degrees)

    @cached_property
    def strengths(self) -> Floats:
        """The total weight of each row of `matrix`."""
        strengths: Floats = self.matrix.sum(axis=1)
        return frozen(strengths)

    def among(self, kept: Mask) -> "Links":
        """The links between the kept nodes, renumbered."""
        by_type = {name: _read_only(matrix[kept][:, kept]) for name, matrix in self.by_type.items()}
        count = sum(matrix.nnz for matrix in by_type.values())
        return replace(self, size=int(kept.sum()), by_type=by_type, self_loops=0, count=count)

    def _oriented(self, direction: str) -> Sparse:
        if direction == "undirected":
            return self.symmetric
        return self.directed if direction == "out" else _read_only(self.directed.T.tocsr())

    def _merge(self, first: Sparse, second: Sparse) -> Sparse:
        return first.maximum(second) if self.count_once else first + second


def bad_weights(weights: Floats) -> Mask:
    return ~((weights >= 0) & (weights <= _LARGEST_WEIGHT))


def _checked(weights: Floats, default: float | None) -> Floats:
    if default is not None and not 0 <= default <= _LARGEST_WEIGHT:
        raise InputError(f"--default-weight is {default}. Give a number from 0 to {_LARGEST_WEIGHT:g}.")
    bad = bad_weights(weights)
    if default is not None:
        weights = np.where(bad, default, weights)
    elif bad.any():
        raise InputError(
            f"{bad.sum():,} of {len(bad):,} links have a weight that is missing, negative, not a number or "
            f"over {_LARGEST_WEIGHT:g}. Correct them, or give them one with --default-weight."
        )
    tiny = (weights > 0) & (weights < _SMALLEST_WEIGHT)
    return np.where(tiny, _SMALLEST_WEIGHT, weights) if tiny.any() else weights


def _matrix(size: int, source: Ints, target: Ints, weights: Floats | None, count_once: bool) -> Sparse:
    if weights is None:
        values = np.ones(len(source))
    else:
        # A fixed order makes the sums of parallel weights the same to the last bit.
        order = np.lexsort((-weights, target, source))
        if count_once:
            order = order[np.r_[True, (np.diff(source[order]) != 0) | (np.diff(target[order]) != 0)]]
        source, target, values = source[order], target[order], weights[order].astype(np.float64)
    positions = (source.astype(np.int32, copy=False), target.astype(np.int32, copy=False))
    matrix = sparse.csr_array((values, positions), shape=(size, size))
    if count_once and weights is None:
        matrix.data[:] = 1.0
    matrix.eliminate_zeros()
    return matrix


def _read_only(matrix: Sparse) -> Sparse:
    matrix.sum_duplicates()
    for array in (matrix.data, matrix.indices, matrix.indptr):
        frozen(array)
    return matrix
